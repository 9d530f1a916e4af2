/** Reads and writes SQLite's file formats without SQLite. No length found in a file is trusted. */
@NullMarked
package dev.walguard.sqlite.format;

import org.jspecify.annotations.NullMarked;
