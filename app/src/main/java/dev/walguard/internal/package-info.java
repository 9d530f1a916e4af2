/** The wiring, and what a process has only one of. Not public surface. */
@NullMarked
package dev.walguard.internal;

import org.jspecify.annotations.NullMarked;
