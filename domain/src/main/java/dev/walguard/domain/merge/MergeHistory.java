package dev.walguard.domain.merge;

import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.engine.SharedRows;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Replays the commits that each side of a merge has made since their common ancestor, so that rows
 * can be inspected after every commit.
 */
public final class MergeHistory {
  /** Limits the work for one WAL to several minutes. A WAL that would need more is skipped. */
  private static final long MAX_ROW_LOOKUPS = 100_000_000;

  /** Opening the state after a commit costs about as much as looking up this many rows. */
  private static final long LOOKUPS_PER_COMMIT = 500;

  /**
   * A WAL that was written on top of the ancestor.
   *
   * @param checkpointed whether a checkpoint may already have copied its first commits into the
   *     ancestor
   */
  public record Wal(Path file, boolean checkpointed) {
    /**
     * Assumes that a checkpoint has begun, unless the WAL's own wal-index was saved and shows that
     * none has.
     */
    static Wal of(RetiredGeneration retired) {
      return new Wal(
          retired.wal(),
          retired
              .manifest()
              .index()
              .filter(
                  index -> index.salts() == retired.manifest().salts() && index.attempted() == 0)
              .isEmpty());
    }
  }

  /**
   * The WALs that one side wrote.
   *
   * @param complete false if the side has, or may have, commits that are in none of them
   */
  public record Commits(List<Wal> wals, boolean complete) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    MergeHistory create(Workspace workspace, Path ancestor, Commits retired, Commits current);
  }

  private final OpenFiles openFiles;
  private final WalReader walReader;
  private final Workspace workspace;
  private final Path ancestor;
  private final Commits retired;
  private final Commits current;

  public MergeHistory(
      OpenFiles openFiles,
      WalReader walReader,
      Workspace workspace,
      Path ancestor,
      Commits retired,
      Commits current) {
    this.openFiles = openFiles;
    this.walReader = walReader;
    this.workspace = workspace;
    this.ancestor = ancestor;
    this.retired = retired;
    this.current = current;
  }

  Path ancestor() {
    return ancestor;
  }

  /**
   * Calls {@link SharedRows#inspect} after each commit of one side, and returns whether every
   * commit could be inspected.
   */
  boolean inspect(SharedRows.Side side, SharedRows rows, long rowCount) throws IOException {
    Commits commits = side == SharedRows.Side.RETIRED ? retired : current;
    boolean complete = commits.complete;
    for (Wal wal : commits.wals) {
      try (OpenFile file = openFiles.open(wal.file, /* writable= */ false);
          OpenFile base = openFiles.open(ancestor, /* writable= */ false)) {
        WalReader.Log log = walReader.read(file);
        Optional<Long> framesInAncestor =
            wal.checkpointed
                ? CheckpointEvidence.commitsReached(log, base).stream().min(Long::compare)
                : Optional.of(0L);
        if (framesInAncestor.isEmpty()
            || log.commits() * (rowCount + LOOKUPS_PER_COMMIT) > MAX_ROW_LOOKUPS) {
          complete = false;
        } else if (log.committed().size() > framesInAncestor.get()) {
          Path state = workspace.scratch().copyOf(base, workspace.progress());
          complete &= replay(log, framesInAncestor.get().intValue(), state, side, rows);
          workspace.scratch().discard(state);
        }
      }
    }
    return complete;
  }

  private boolean replay(
      WalReader.Log log, int firstFrame, Path state, SharedRows.Side side, SharedRows rows)
      throws IOException {
    int pageSize = log.pageSize();
    int total = log.committed().size();
    boolean readable = true;
    BitSet written = new BitSet();
    try (OpenFile file = openFiles.open(state, /* writable= */ true)) {
      for (int i = firstFrame; i < total; i++) {
        WalReader.Frame frame = log.committed().get(i);
        file.write(
            (frame.page() - 1) * pageSize, log.source().read(frame.offset(), pageSize), pageSize);
        written.set(Math.toIntExact(frame.page()));
        if (frame.commit()) {
          workspace.progress().step("merging", i, total);
          readable &= rows.inspect(side, state, written);
          written.clear();
        }
      }
    }
    return readable;
  }
}
