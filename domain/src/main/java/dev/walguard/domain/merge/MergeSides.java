package dev.walguard.domain.merge;

import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the commits that the database has had since each retired generation parted from it. */
final class MergeSides {
  /**
   * What is known of the side that a generation is merged into.
   *
   * @param apart whether it shares no commit with the generation
   */
  record CurrentSide(boolean apart, MergeHistory.Commits commits) {
    static final CurrentSide UNKNOWN =
        new CurrentSide(false, new MergeHistory.Commits(List.of(), false));
  }

  private final FileLookup lookup;
  private final OpenFiles files;
  private final WalReader walReader;
  private final MergeAttempts attempts;
  private final Path currentWal;
  private final Optional<FileStamp> main;

  MergeSides(
      FileLookup lookup,
      OpenFiles files,
      WalReader walReader,
      MergeAttempts attempts,
      Path currentWal,
      Optional<FileStamp> main) {
    this.lookup = lookup;
    this.files = files;
    this.walReader = walReader;
    this.attempts = attempts;
    this.currentWal = currentWal;
    this.main = main;
  }

  /** In the order of merging, so that each side has the commits of the generations before it. */
  Map<RetiredGeneration, CurrentSide> currentSides(
      List<RetiredGeneration> toMerge,
      Path content,
      Optional<RetiredGeneration> startingGeneration,
      List<RetiredGeneration> chosen)
      throws IOException {
    Map<RetiredGeneration, CurrentSide> sides = new LinkedHashMap<>();
    List<RetiredGeneration> earlier = new ArrayList<>(startingGeneration.stream().toList());
    for (RetiredGeneration retired : toMerge) {
      boolean sharesWal =
          chosen.stream()
                  .filter(other -> other.manifest().salts() == retired.manifest().salts())
                  .count()
              > 1;
      sides.put(retired, sharesWal ? CurrentSide.UNKNOWN : currentSide(retired, content, earlier));
      earlier.add(retired);
    }
    return sides;
  }

  /** Two sides can share commits if they wrote to one WAL, or if the file has moved on unseen. */
  private CurrentSide currentSide(
      RetiredGeneration retired, Path content, List<RetiredGeneration> earlier) throws IOException {
    Path wal = currentWal;
    boolean complete = true;
    if (!retired.belongsOn(main)) {
      // A merge that was interrupted or undone has left both the ancestor and that WAL in its copy.
      Optional<Path> copy = retired.ancestorCopy();
      MergeAttempts.Progress progress =
          copy.isPresent() ? attempts.since(copy.get(), content) : MergeAttempts.Progress.UNKNOWN;
      complete = progress == MergeAttempts.Progress.UNCHANGED;
      if (!complete && progress != MergeAttempts.Progress.WRITTEN_SINCE) {
        return CurrentSide.UNKNOWN;
      }
      wal = copy.orElseThrow().resolve(CopyStore.WAL);
    }
    List<MergeHistory.Wal> wals = new ArrayList<>();
    if (lookup.size(wal) > 0) {
      try (OpenFile file = files.open(wal, false)) {
        if (walReader.read(file).salts() == retired.manifest().salts()) {
          return CurrentSide.UNKNOWN;
        }
      }
      wals.add(new MergeHistory.Wal(wal, false));
    }
    for (RetiredGeneration other : earlier) {
      if (other.base().equals(retired.base())) {
        wals.add(MergeHistory.Wal.of(other));
      } else {
        complete = false;
      }
    }
    return new CurrentSide(true, new MergeHistory.Commits(wals, complete));
  }
}
