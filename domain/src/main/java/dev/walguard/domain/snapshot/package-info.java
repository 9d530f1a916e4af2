/** Reads a database's content without SQLite, and copies it into scratch space. */
@NullMarked
package dev.walguard.domain.snapshot;

import org.jspecify.annotations.NullMarked;
