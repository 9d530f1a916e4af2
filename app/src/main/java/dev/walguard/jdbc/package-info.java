/** The JDBC driver and data source. Public surface. */
@NullMarked
package dev.walguard.jdbc;

import org.jspecify.annotations.NullMarked;
