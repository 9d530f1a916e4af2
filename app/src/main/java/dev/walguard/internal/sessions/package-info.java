/** Implements the session store on a guarded database. Not part of the public API. */
@NullMarked
package dev.walguard.internal.sessions;

import org.jspecify.annotations.NullMarked;
