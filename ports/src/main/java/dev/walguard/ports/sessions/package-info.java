/**
 * The ports of the session store: its tables, its spool, and the files that it imports and exports.
 */
@NullMarked
package dev.walguard.ports.sessions;

import org.jspecify.annotations.NullMarked;
