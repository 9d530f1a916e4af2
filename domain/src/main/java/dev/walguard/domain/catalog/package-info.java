/**
 * Keeps track of a database's backups and their row counts, decides which backups to remove, and
 * detects a database that has been emptied.
 */
@NullMarked
package dev.walguard.domain.catalog;

import org.jspecify.annotations.NullMarked;
