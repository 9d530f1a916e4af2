/** The session store's values. Times are kept to the microsecond. */
@NullMarked
package dev.walguard.model.sessions;

import org.jspecify.annotations.NullMarked;
