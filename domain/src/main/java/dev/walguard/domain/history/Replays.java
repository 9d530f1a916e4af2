package dev.walguard.domain.history;

import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.nio.file.Path;

/** Replays a history into the files of a workspace. */
public final class Replays {
  /** Work with a file to replay into. */
  interface Work<T> {
    T run(Replay.Target target) throws IOException;
  }

  private final OpenFiles openFiles;
  private final FileLookup lookup;
  private final Workers workers;

  public Replays(OpenFiles openFiles, FileLookup lookup, Workers workers) {
    this.openFiles = openFiles;
    this.lookup = lookup;
    this.workers = workers;
  }

  /**
   * Returns a new file with the database as it was after this commit, which has the recorded hash.
   * If the newest image before the commit is damaged, older ones are tried.
   */
  Path rebuild(Workspace workspace, StoredHistory history, CommitRecord commit) throws IOException {
    Path file = workspace.scratch().newFile();
    HistoryFormat.Damaged first = null;
    for (Inventory.Image image :
        history
            .inventory()
            .images()
            .headMap(commit.number(), /* inclusive= */ true)
            .descendingMap()
            .values()) {
      try {
        if (into(
            workspace,
            file,
            Replay.Checks.RESULT,
            target -> reaches(start(history, image, target), commit))) {
          return file;
        }
        break;
      } catch (HistoryFormat.Damaged e) {
        first = first == null ? e : first;
      }
    }
    workspace.scratch().discard(file);
    throw first == null ? new HistoryFormat.Damaged("no full image leads to it") : first;
  }

  Replay start(StoredHistory history, Inventory.Image image, Replay.Target target)
      throws IOException {
    return new Replay(workers, history, image, target);
  }

  <T> T into(Workspace workspace, Path file, Replay.Checks checks, Work<T> work)
      throws IOException {
    long room =
        lookup.space(file).map(FileLookup.Space::free).orElse(Long.MAX_VALUE / 2)
            + lookup.size(file);
    try (OpenFile opened = openFiles.open(file, /* writable= */ true)) {
      return work.run(new Replay.Target(opened, room, checks, workspace.progress()));
    }
  }

  private static boolean reaches(Replay replay, CommitRecord commit) throws IOException {
    replay.advanceTo(commit.number());
    if (replay.current().number() != commit.number()) {
      return false;
    }
    replay.finish();
    return true;
  }
}
