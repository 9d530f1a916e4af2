/**
 * Reads a damaged database file page by page, and writes the rows that survive into a new file.
 *
 * <p>Start at {@link dev.walguard.domain.salvage.FileAnalyzer}. Its {@code FileAnalysis} infers the
 * header ({@code HeaderInference}), reads the schema ({@code Schema}), and assigns every page to an
 * owner ({@code PageScan}). {@code DamageReporter} reports the damage and the lost rows, and {@code
 * Rebuild} writes the new file.
 *
 * <p>The package uses these terms:
 *
 * <ul>
 *   <li>The <em>shape</em> of a table or index is the number and the declared types of its columns.
 *   <li>A <em>gap</em> is a range of keys in which a b-tree is damaged and may have lost rows.
 *   <li>An <em>orphan</em> is a b-tree page that cannot be reached from any root.
 *   <li>A row is <em>set aside</em> if it is written to a side table instead of its own table,
 *       because it is incomplete or may be outdated.
 *   <li>A page is <em>tidy</em> if its header, cells and free space account for every byte.
 * </ul>
 */
@NullMarked
package dev.walguard.domain.salvage;

import org.jspecify.annotations.NullMarked;
