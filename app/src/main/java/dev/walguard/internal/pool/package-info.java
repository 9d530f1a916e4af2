/** GuardedDatabase's writer and readers. Not public surface. */
@NullMarked
package dev.walguard.internal.pool;

import org.jspecify.annotations.NullMarked;
