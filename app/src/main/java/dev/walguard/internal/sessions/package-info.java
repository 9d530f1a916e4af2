/** The session store on a guarded database. */
@NullMarked
package dev.walguard.internal.sessions;

import org.jspecify.annotations.NullMarked;
