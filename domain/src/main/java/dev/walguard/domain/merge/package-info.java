/**
 * Merges the rows of retired generations, such as a WAL that was deleted while in use, into a copy
 * of the database.
 *
 * <p>A merge compares three states. The <em>retired side</em> is the database as the retired
 * generation left it. The <em>current side</em> is the database as it is now. The <em>ancestor</em>
 * is the main file that both started from, if it still exists. A change that conflicts with the
 * current side is not applied, but is <em>set aside</em> in a conflict table.
 *
 * <p>Start at {@link dev.walguard.domain.merge.MergedDatabaseBuilder}.
 */
@NullMarked
package dev.walguard.domain.merge;

import org.jspecify.annotations.NullMarked;
