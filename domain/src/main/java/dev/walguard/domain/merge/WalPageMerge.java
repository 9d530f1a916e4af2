package dev.walguard.domain.merge;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.FileAnalyzer;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.salvage.WalRowExtractor;
import dev.walguard.domain.salvage.WalRowReader;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.TableMerge;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Merges the rows on a WAL's own pages into a copy of the database, for when there is no sound main
 * file to apply that WAL to.
 */
public final class WalPageMerge {
  private final FileAnalyzer fileAnalyzer;
  private final WalRowReader walRowReader;
  private final MergeCopies mergeCopies;
  private final GenerationMerge.Factory generationMergeFactory;
  private final OpenFiles openFiles;
  private final WalReader walReader;

  public WalPageMerge(
      FileAnalyzer fileAnalyzer,
      WalRowReader walRowReader,
      MergeCopies mergeCopies,
      GenerationMerge.Factory generationMergeFactory,
      OpenFiles openFiles,
      WalReader walReader) {
    this.fileAnalyzer = fileAnalyzer;
    this.walRowReader = walRowReader;
    this.mergeCopies = mergeCopies;
    this.generationMergeFactory = generationMergeFactory;
    this.openFiles = openFiles;
    this.walReader = walReader;
  }

  /**
   * Merges only the rows on a WAL's own pages, for when there is no sound main file to apply it to.
   */
  GenerationMerge.Outcome merge(
      MergeInput input,
      String name,
      Path baseFile,
      Path wal,
      Path result,
      ImmutableRescuedGeneration.Builder entry)
      throws Refusal, IOException {
    WalRowExtractor.ExtractedRows found;
    Path mainWithWal = mergeCopies.withWal(input.workspace(), baseFile, wal);
    try (OpenFile frames = openFiles.open(wal, /* writable= */ false);
        FileAnalysis current =
            fileAnalyzer.analyze(input.workspace(), result, RecoverySources.NONE)) {
      found = walRowReader.read(input.workspace(), mainWithWal, walReader.read(frames), current);
    } catch (FileAnalysis.Unreadable e) {
      throw RescueMessages.unsoundResult(input.db(), e.finding());
    }
    input.workspace().scratch().discard(mainWithWal);
    GenerationMerge.Outcome outcome =
        generationMergeFactory
            .create(
                input.workspace(),
                name,
                result,
                new GenerationMerge.Side(found.file(), found.schema(), found.doubts()),
                Optional.empty(),
                /* noSharedCommits= */ false)
            .run(entry);
    input.workspace().scratch().discard(found.file());
    outcome.entry().tables().stream()
        .map(TableMerge::table)
        .filter(found.ambiguousTables()::contains)
        .forEach(table -> entry.addDoubts(MergeMessages.sameShape(table)));
    return new GenerationMerge.Outcome(
        entry.build(), outcome.changed(), outcome.complete(), outcome.rebuiltIndexes());
  }
}
