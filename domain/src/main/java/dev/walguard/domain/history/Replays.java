package dev.walguard.domain.history;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryCheck;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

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
  public Path rebuild(Workspace workspace, StoredHistory history, CommitRecord commit)
      throws IOException {
    return rebuild(workspace, history, commit, Optional.empty());
  }

  /** With a selection, the file gets only the selected pages. */
  Path rebuild(
      Workspace workspace,
      StoredHistory history,
      CommitRecord commit,
      Optional<Replay.Selection> selection)
      throws IOException {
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
            target -> reaches(start(history, image, target.with(selection)), commit))) {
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

  /** Explains why a commit cannot be rebuilt, and which ones can. It reads all of the history. */
  public Refusal refusal(FoundHistory found, Workspace workspace, HistoryFormat.Damaged damage)
      throws IOException {
    HistoryCheck check = new HistoryVerification(this, found).run(workspace);
    Finding first =
        check.findings().stream()
            .filter(Finding::isProblem)
            .findFirst()
            .orElse(found.problem(String.valueOf(damage.getMessage())));
    return new Refusal(
        Cause.CORRUPT,
        "That state cannot be restored, so nothing was changed. %s %s"
            .formatted(first.message(), HistoryVerification.describe(check.restorable())));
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
      return work.run(
          new Replay.Target(opened, room, checks, workspace.progress(), Optional.empty()));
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
