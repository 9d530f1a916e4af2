/**
 * Brings the commits of retired generations back: by replay where that is proven safe, and
 * otherwise row by row.
 */
@NullMarked
package dev.walguard.domain.rescue;

import org.jspecify.annotations.NullMarked;
