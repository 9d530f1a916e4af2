/** What the session store needs. */
@NullMarked
package dev.walguard.ports.sessions;

import org.jspecify.annotations.NullMarked;
