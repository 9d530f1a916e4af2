/** The values that walguard's API takes and returns. Public surface. */
@NullMarked
package dev.walguard.model;

import org.jspecify.annotations.NullMarked;
