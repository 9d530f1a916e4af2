/** Reads and writes SQLite's file formats without SQLite: pages, WALs, wal-indexes and journals. */
@NullMarked
package dev.walguard.ports.format;

import org.jspecify.annotations.NullMarked;
