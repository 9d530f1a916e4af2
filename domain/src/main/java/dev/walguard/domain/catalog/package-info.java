/**
 * Knows a database's backups and their row counts, rotates them, and notices a database that was
 * emptied.
 */
@NullMarked
package dev.walguard.domain.catalog;

import org.jspecify.annotations.NullMarked;
