package dev.walguard.domain.history;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.PageTable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes the states before and after a span of commits readable. It replays only the pages that have
 * changed since, and takes the rest from the live database, so the work does not grow with its
 * size. If that database cannot help, both states are rebuilt in full.
 */
public final class CommitPairs {
  /** Work on two states. It may be run a second time. */
  public interface Work<T> {
    /** The states have the same content outside {@code mayDiffer}. */
    T run(CommitPages before, CommitPages after, BitSet mayDiffer) throws Refusal, IOException;
  }

  /** Two commits of one history. */
  public record Span(FoundHistory history, CommitRecord before, CommitRecord after) {}

  private final Replays replays;
  private final DescriptorLeases descriptorLeases;
  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final OpenFiles openFiles;

  public CommitPairs(
      Replays replays,
      DescriptorLeases descriptorLeases,
      DatabaseFileSet.Factory databaseFileSetFactory,
      OpenFiles openFiles) {
    this.replays = replays;
    this.descriptorLeases = descriptorLeases;
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.openFiles = openFiles;
  }

  public <T> T read(Workspace workspace, DatabaseFiles db, Span span, Work<T> work)
      throws Refusal, IOException {
    try {
      Optional<Replay.Selection> selection = changedSince(span);
      if (selection.isPresent()) {
        try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false);
            DatabaseFileSet files =
                databaseFileSetFactory.create(main.file(), db.wal(), Optional.empty())) {
          return replay(
              workspace,
              span,
              selection,
              List.of(main.file(), files.content(/* withSidecars= */ true)),
              work);
        } catch (CommitPages.PageGone
            | NoSuchFileException
            | EOFException
            | HistoryFormat.Damaged e) {
          workspace.progress().step("reading the whole history", 0, 0);
        }
      }
      return replay(workspace, span, Optional.empty(), List.of(), work);
    } catch (HistoryFormat.Damaged damage) {
      throw replays.refusal(span.history, workspace, damage);
    }
  }

  private <T> T replay(
      Workspace workspace,
      Span span,
      Optional<Replay.Selection> selection,
      List<Bytes> sources,
      Work<T> work)
      throws Refusal, IOException {
    BitSet replayed = new BitSet();
    replayed.set(1, Math.max(span.before.pageCount(), span.after.pageCount()) + 1);
    selection.ifPresent(some -> replayed.and(some.pages()));
    CommitPages.Live live =
        new CommitPages.Live(
            sources, selection.map(Replay.Selection::others).orElseGet(PageTable::new));
    Path before = replays.rebuild(workspace, span.history.stored(), span.before, selection);
    Path after = replays.rebuild(workspace, span.history.stored(), span.after, selection);
    try (OpenFile beforeFile = openFiles.open(before, /* writable= */ true);
        OpenFile afterFile = openFiles.open(after, /* writable= */ true)) {
      return work.run(
          new CommitPages(span.before, before, beforeFile, replayed, live),
          new CommitPages(span.after, after, afterFile, replayed, live),
          replayed);
    } finally {
      workspace.scratch().discard(before);
      workspace.scratch().discard(after);
    }
  }

  /**
   * The pages in which either state may differ from the one whose hashes the recorder has saved.
   */
  private static Optional<Replay.Selection> changedSince(Span span) throws IOException {
    HistoryRecords.State state =
        span.history.state().filter(saved -> saved.pages().pageCount() > 0).orElse(null);
    if (state == null) {
      return Optional.empty();
    }
    CommitRecord head = state.head();
    Optional<BitSet> written =
        span.history
            .stored()
            .pagesWritten(
                head.number() < span.before.number() ? head : span.before,
                Math.max(head.number(), span.after.number()));
    IntSummaryStatistics sizes =
        Stream.of(head, span.before, span.after)
            .mapToInt(CommitRecord::pageCount)
            .summaryStatistics();
    written.ifPresent(pages -> pages.set(sizes.getMin() + 1, sizes.getMax() + 1));
    return written.map(pages -> new Replay.Selection(pages, state.pages()));
  }
}
