/**
 * Determines which files make up a database's generation, which processes have them open, and
 * whether a WAL belongs on a main file. The locks and the permission checks that the higher layers
 * share are here too.
 *
 * <p>The comments use these terms:
 *
 * <ul>
 *   <li>The <em>sidecars</em> are the {@code -wal} and the {@code -shm}. The {@code -shm} holds
 *       SQLite's wal-index.
 *   <li>A <em>generation</em> is a main file and the sidecars that belong with it, identified by
 *       inode and not by path.
 *   <li>A file or generation is <em>retired</em> when it is still in use but its path no longer
 *       names it.
 *   <li>A <em>holder</em> is a process's open descriptor on one of the files.
 *   <li>A <em>split</em> is the state in which a process uses retired sidecars, so that a new
 *       connection would start a second WAL for the same main file.
 *   <li><em>Kept links</em> are hard links to the sidecars in walguard's side folder. They keep a
 *       deleted WAL reachable.
 *   <li>A <em>baseline</em> is a recorded state of the main file that a WAL's frames are known to
 *       belong on.
 *   <li>The <em>side folder</em> is {@code DB.walguard}, beside the database.
 *   <li>A <em>capture</em> is a saved copy of a WAL or main file that has lost its path.
 *   <li>A <em>heal</em> links deleted sidecars back to their paths while their program runs.
 *   <li>A <em>forensic copy</em> has the exact files that a repair, restore, merge or undo
 *       replaced.
 * </ul>
 */
@NullMarked
package dev.walguard.domain.generation;

import org.jspecify.annotations.NullMarked;
