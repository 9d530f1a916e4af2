/**
 * Lists the retired generations of a database, and replays, keeps or removes each one.
 *
 * <p>A <em>generation</em> is a main file with its {@code -wal} and {@code -shm}. It is
 * <em>retired</em> when those files lose their paths, because they are deleted, moved or replaced.
 * A <em>holder</em> is a process that has the files open. The commits of a retired generation
 * survive in hard links in the side folder, or in a <em>capture</em>, which is a checksummed copy.
 * A generation is <em>waiting</em> while the database may lack its commits. Its <em>base</em> is
 * the state of the main file on top of which its WAL frames were written. To <em>replay</em> it is
 * to put its WAL back at the {@code -wal} path, which is safe only while the main file is still
 * that base.
 */
@NullMarked
package dev.walguard.domain.retired;

import org.jspecify.annotations.NullMarked;
