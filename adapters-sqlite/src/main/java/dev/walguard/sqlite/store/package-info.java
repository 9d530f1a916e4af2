/** The formats of the side folder, the spool and the event log. */
@NullMarked
package dev.walguard.sqlite.store;

import org.jspecify.annotations.NullMarked;
