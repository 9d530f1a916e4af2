/**
 * Reads a database's content without SQLite, and copies it into a temporary folder. Such a copy is
 * a <em>snapshot</em>: one file with the WAL and the journal already applied.
 */
@NullMarked
package dev.walguard.domain.snapshot;

import org.jspecify.annotations.NullMarked;
