/**
 * The values that walguard's API takes and returns. This package is part of the public API.
 *
 * <p>A <em>generation</em> is a main file, {@code -wal} and {@code -shm} that belong together. It
 * is <em>retired</em> when it loses its path. A <em>holder</em> is a process that has one of those
 * files open. A <em>capture</em> is walguard's saved copy of a retired generation. The <em>side
 * folder</em> is the folder beside the database whose name ends in {@code .walguard}. A <em>side
 * table</em> is a table that walguard adds for rows that it cannot put in their own table.
 */
@NullMarked
package dev.walguard.model;

import org.jspecify.annotations.NullMarked;
