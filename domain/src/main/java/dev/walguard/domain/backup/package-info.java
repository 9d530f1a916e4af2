/** The verbs backup, restore, undo and accept-reset. */
@NullMarked
package dev.walguard.domain.backup;

import org.jspecify.annotations.NullMarked;
