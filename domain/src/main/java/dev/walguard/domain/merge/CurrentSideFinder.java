package dev.walguard.domain.merge;

import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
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

/**
 * Finds the commits that the database has received since each retired generation split off from it.
 */
public final class CurrentSideFinder {
  /**
   * What is known about the history of the database that a generation is merged into.
   *
   * @param noSharedCommits whether the database is known to have no commit in common with the
   *     generation
   */
  record CurrentSide(boolean noSharedCommits, MergeHistory.Commits commits) {
    static final CurrentSide UNKNOWN =
        new CurrentSide(
            /* noSharedCommits= */ false,
            new MergeHistory.Commits(List.of(), /* complete= */ false));
  }

  private final MergeAttempts mergeAttempts;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;

  public CurrentSideFinder(
      MergeAttempts mergeAttempts, FileLookup lookup, OpenFiles openFiles, WalReader walReader) {
    this.mergeAttempts = mergeAttempts;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
  }

  /**
   * Returns the current side for each generation, in the order of merging. Each side includes the
   * commits of the generations that are merged before it.
   *
   * @param content a copy of the database's present content
   * @param startingGeneration the generation whose whole content the merge starts from, if any
   * @param chosen all the generations of this rescue
   */
  Map<RetiredGeneration, CurrentSide> currentSides(
      MergeInput input,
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
      sides.put(
          retired, sharesWal ? CurrentSide.UNKNOWN : currentSide(input, retired, content, earlier));
      earlier.add(retired);
    }
    return sides;
  }

  /**
   * Returns the current side for one generation. It is unknown if the sides may share commits,
   * which they may if both wrote to the same WAL, or if the main file has changed in a way that
   * cannot be traced.
   */
  private CurrentSide currentSide(
      MergeInput input, RetiredGeneration retired, Path content, List<RetiredGeneration> earlier)
      throws IOException {
    Path wal = input.db().wal();
    boolean complete = true;
    if (!retired.belongsOn(input.retiredGenerations().main())) {
      // An earlier merge that was interrupted or undone has left a forensic copy, which holds both
      // the ancestor and the WAL that the database had then.
      Optional<Path> copy = retired.ancestorCopy();
      MergeAttempts.Progress progress =
          copy.isPresent()
              ? mergeAttempts.progressSince(copy.get(), content)
              : MergeAttempts.Progress.UNKNOWN;
      complete = progress == MergeAttempts.Progress.UNCHANGED;
      if (!complete && progress != MergeAttempts.Progress.WRITTEN_SINCE) {
        return CurrentSide.UNKNOWN;
      }
      wal = copy.orElseThrow().resolve(CopyStore.WAL);
    }
    List<MergeHistory.Wal> wals = new ArrayList<>();
    if (lookup.size(wal) > 0) {
      try (OpenFile file = openFiles.open(wal, /* writable= */ false)) {
        if (walReader.read(file).salts() == retired.manifest().salts()) {
          return CurrentSide.UNKNOWN;
        }
      }
      wals.add(new MergeHistory.Wal(wal, /* checkpointed= */ false));
    }
    for (RetiredGeneration other : earlier) {
      if (other.base().equals(retired.base())) {
        wals.add(MergeHistory.Wal.of(other));
      } else {
        complete = false;
      }
    }
    return new CurrentSide(/* noSharedCommits= */ true, new MergeHistory.Commits(wals, complete));
  }
}
