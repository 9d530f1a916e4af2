/** The JDBC driver and data source, which are part of the public API. */
@NullMarked
package dev.walguard.jdbc;

import org.jspecify.annotations.NullMarked;
