/** Decides which backups are kept, and notices a database that has lost its data. */
@NullMarked
package dev.walguard.domain.backup;

import org.jspecify.annotations.NullMarked;
