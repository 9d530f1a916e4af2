package dev.walguard.domain.doctor;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Matches the lost files that processes still hold with the copies that were saved of them. */
final class HeldCopies {
  private final Map<Holder, RetiredGeneration> copies = new HashMap<>();
  private final Set<Holder> withoutCommits = new HashSet<>();
  private final List<Holder> holders;

  HeldCopies(
      FileLookup lookup,
      OpenFiles files,
      WalReader walReader,
      List<Holder> holders,
      List<RetiredGeneration> saved) {
    this.holders = holders;
    for (Holder lost : holders.stream().filter(Holder::retired).toList()) {
      // Failures are ignored: a file that this process cannot read counts as not saved.
      if (lost.role() == Holder.Role.MAIN) {
        BestEffort.run(
            () ->
                lookup
                    .stat(lost.descriptor())
                    .ifPresent(file -> match(lost, saved, copy -> isCopyOf(file, copy))));
      } else if (lost.role() == Holder.Role.WAL) {
        BestEffort.run(() -> matchWal(files, walReader, lost, saved));
      }
    }
  }

  /** The folder with the newest copy of the held file. */
  Optional<Path> locationOf(Holder lost) {
    return Optional.ofNullable(copies.get(lost)).map(RetiredGeneration::folder);
  }

  /** Whether the generation is a copy of a file that is still held. */
  boolean contains(RetiredGeneration saved) {
    return copies.containsValue(saved);
  }

  /**
   * Whether a watch or a rescue has saved the file and keeps it open, so that its program can be
   * stopped without loss.
   */
  boolean isFollowed(Holder lost) {
    return (copies.containsKey(lost) || withoutCommits.contains(lost))
        && holders.stream()
            .anyMatch(
                other ->
                    other.isWalguardReading()
                        && other.identity().isPresent()
                        && other.identity().equals(lost.identity()));
  }

  private void matchWal(
      OpenFiles files, WalReader walReader, Holder lost, List<RetiredGeneration> saved)
      throws IOException {
    try (OpenFile wal = files.open(lost.descriptor(), /* writable= */ false)) {
      WalReader.Log log = walReader.read(wal);
      if (log.commits() == 0) {
        withoutCommits.add(lost);
      } else {
        match(lost, saved, copy -> copy.manifest().salts() == log.salts());
      }
    }
  }

  private void match(
      Holder lost, List<RetiredGeneration> oldestFirst, Predicate<RetiredGeneration> isCopy) {
    oldestFirst.stream().filter(isCopy).forEach(copy -> copies.put(lost, copy));
  }

  /**
   * Whether the generation's saved main file is a copy of this file. Inode numbers are reused, so
   * the copy must also have the same modification time, or be of a file that was still being
   * written.
   */
  private static boolean isCopyOf(FileFacts file, RetiredGeneration copy) {
    return copy.main()
        .map(RetiredGeneration.SavedMain::stamp)
        .filter(
            stamp ->
                stamp.inode() == file.id().inode()
                    && (copy.manifest().stillHeld() || stamp.modified() == file.modified()))
        .isPresent();
  }
}
