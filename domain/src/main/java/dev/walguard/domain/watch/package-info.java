/** Watches over a database that other programs use. */
@NullMarked
package dev.walguard.domain.watch;

import org.jspecify.annotations.NullMarked;
