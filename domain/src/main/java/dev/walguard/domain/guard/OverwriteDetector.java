package dev.walguard.domain.guard;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Detects that an open main file was overwritten in place, as by {@code cp}, which keeps its inode.
 * A new modification time proves nothing, so it uses three rules that SQLite's own writes never
 * trigger:
 *
 * <ul>
 *   <li>the file was truncated to length zero, as {@code cp} does first;
 *   <li>in WAL mode, its content changed although no checkpoint ran. If only a few pages did, that
 *       is damage;
 *   <li>with a rollback journal, its change counter went backwards.
 * </ul>
 */
final class OverwriteDetector implements AutoCloseable {
  private static final int SAMPLES = 64;
  private static final int FEW_SAMPLES = 4;
  private static final int SAMPLE_BYTES = 4096;

  /** The checksums of samples of the main file, taken while no checkpoint was running. */
  private record ContentSample(
      CheckpointCounters checkpoints, long size, int changeCounter, List<Long> checksums) {
    /**
     * Whether so little differs that it is damage. Another file has another size or header, or
     * differs widely.
     */
    boolean differsSlightlyFrom(ContentSample other) {
      if (size != other.size || (changeCounter != other.changeCounter && changeCounter != 0)) {
        return false;
      }
      long differing =
          IntStream.range(0, checksums.size())
              .filter(i -> !checksums.get(i).equals(other.checksums.get(i)))
              .count();
      return differing <= FEW_SAMPLES && differing * 4 <= checksums.size();
    }
  }

  /**
   * The wal-index fields that every checkpoint changes. A commit changes them only if it restarts
   * the WAL.
   */
  private record CheckpointCounters(long salts, long backfilled, long attempted) {
    static CheckpointCounters of(WalReader.WalIndex index) {
      return new CheckpointCounters(index.salts(), index.backfilled(), index.attempted());
    }
  }

  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final HeaderReader headerReader;
  private final DatabaseFiles db;
  private final OpenFile main;
  private Optional<OpenFile.Mark> truncationMark = Optional.empty();
  private OptionalLong born;
  private Optional<FileFacts> lastFacts = Optional.empty();
  private Optional<ContentSample> lastSample = Optional.empty();
  private OptionalInt commitCounter = OptionalInt.empty();
  private boolean unchangedAtLastCheck;
  private boolean fullyCheckpointed;
  private boolean damaged;

  OverwriteDetector(
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      OpenFiles openFiles,
      HeaderReader headerReader,
      DatabaseFiles db,
      OpenFile main) {
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.headerReader = headerReader;
    this.born = main.born();
    this.db = db;
    this.main = main;
  }

  /**
   * Whether the file was truncated to length zero. Unlike the other rules, this one is valid even
   * while a second generation is writing to the file.
   */
  boolean wasEmptied() throws IOException {
    return truncationMark.isPresent() && truncationMark.get().erased();
  }

  /** Whether a truncation to length zero would have been detected, and none was. */
  boolean isKnownNotEmptied() throws IOException {
    return truncationMark.isPresent() && !wasEmptied();
  }

  boolean wasOverwrittenInWalMode(FileFacts facts, OpenSidecars sidecars) throws IOException {
    commitCounter = OptionalInt.empty();
    Optional<WalReader.WalIndex> index = sidecars.index();
    Optional<CheckpointCounters> before = index.map(CheckpointCounters::of);
    boolean same =
        before.isPresent()
            && before.equals(lastSample.map(ContentSample::checkpoints))
            && lastFacts.equals(Optional.of(facts));
    unchangedAtLastCheck = same;
    fullyCheckpointed = same && index.get().backfilled() == index.get().frames();
    if (same) {
      return false;
    }
    if (wasEmptied()) {
      return true;
    }
    placeTruncationMark();
    // A checkpoint that was killed or failed may be resumed without changing the index.
    if (before.isEmpty()
        || before.get().attempted != before.get().backfilled
        || sidecars.checkpointRunning()) {
      return false;
    }
    ContentSample now = sample(before.get());
    if (sidecars.checkpointRunning()
        || !sidecars.index().map(CheckpointCounters::of).equals(before)) {
      return false;
    }
    Optional<ContentSample> contradicted =
        lastSample.filter(then -> then.checkpoints.equals(now.checkpoints) && !then.equals(now));
    if (contradicted.isPresent()) {
      // Without the truncation mark, a copy over the file could be taken for damage.
      if (!now.differsSlightlyFrom(contradicted.get()) || !isKnownNotEmptied()) {
        return true;
      }
      damaged = true;
    }
    lastSample = Optional.of(now);
    lastFacts = Optional.of(facts);
    return false;
  }

  /**
   * Whether the last check in WAL mode found the main file and the checkpoint counters unchanged.
   */
  boolean unchangedAtLastCheck() {
    return unchangedAtLastCheck;
  }

  /**
   * Whether the WAL is fully checkpointed, so that the next commit may restart it. A restart
   * changes the checkpoint counters without writing to the main file, so no change is notified.
   */
  boolean expectsRestart() {
    return fullyCheckpointed;
  }

  /** Returns, once, whether a check has found that a few pages were changed in place. */
  boolean takeDamage() {
    boolean found = damaged;
    damaged = false;
    return found;
  }

  boolean wasOverwrittenInJournalMode(FileFacts facts) throws IOException {
    lastSample = Optional.empty();
    if (lastFacts.equals(Optional.of(facts))) {
      return false;
    }
    if (wasEmptied()) {
      return true;
    }
    Optional<FileHeader> header = headerReader.database(main);
    // A commit that is under way, or was interrupted, may yet be rolled back.
    if (header.isEmpty() || commitUnderWay() || !headerReader.database(main).equals(header)) {
      return false;
    }
    placeTruncationMark();
    int counter = header.get().changeCounter();
    if (commitCounter.isPresent() && counter - commitCounter.getAsInt() < 0) {
      return true;
    }
    commitCounter = header.get().wal() ? OptionalInt.empty() : OptionalInt.of(counter);
    lastFacts = Optional.of(facts);
    return false;
  }

  /** The salts that the WAL had when the main file was last sampled. */
  Optional<Long> lastSalts() {
    return lastSample.map(then -> then.checkpoints.salts);
  }

  /** Discards the recorded state, because the journal mode or the sidecars are changing. */
  void forget() {
    lastSample = Optional.empty();
    lastFacts = Optional.empty();
    commitCounter = OptionalInt.empty();
  }

  private boolean commitUnderWay() throws IOException {
    // A writer holds this lock while it changes the file. The reserved lock is not tested: Windows
    // tests a lock by taking it, and SQLite does not always wait for that one.
    if (main.lockedByAnother(LockRange.PENDING).isPresent()) {
      return true;
    }
    if (lookup.size(db.journal()) == 0) {
      return false;
    }
    try (OpenFile journal = openFiles.open(db.journal(), /* writable= */ false)) {
      // In PERSIST mode the journal stays, with its header zeroed.
      return !Arrays.equals(journal.read(0, 1), new byte[1]);
    } catch (IOException e) {
      return true;
    }
  }

  private void placeTruncationMark() throws IOException {
    OptionalLong now = main.born();
    if (!now.equals(born)) {
      markCopiedUpFile(now);
    } else if (truncationMark.isEmpty()) {
      truncationMark = main.mark();
    }
  }

  /**
   * Moves the truncation mark to the upper file after an overlayfs copy-up. When a file in a lower
   * layer is first opened for writing, it is copied to the upper layer, keeps its identity, and
   * gets a new birth time. A descriptor from before the copy still maps the lower file, which never
   * changes. A writable descriptor is requested because it cannot date from before the copy.
   */
  private void markCopiedUpFile(OptionalLong now) throws IOException {
    try (DescriptorCache.Lease upper =
        descriptorLeases.lease(db.main(), lookup.access(db.main()).writable())) {
      Optional<OpenFile.Mark> renewed =
          upper.id().equals(main.facts().id()) ? upper.file().mark() : Optional.empty();
      if (renewed.isPresent()) {
        truncationMark.ifPresent(OpenFile.Mark::close);
        truncationMark = renewed;
        born = now;
      }
    }
  }

  private ContentSample sample(CheckpointCounters checkpoints) throws IOException {
    long size = main.size();
    long blocks = (size + SAMPLE_BYTES - 1) / SAMPLE_BYTES;
    List<Long> checksums = new ArrayList<>();
    CRC32C sum = new CRC32C();
    byte[] block = new byte[SAMPLE_BYTES];
    long count = Math.min(blocks, SAMPLES);
    int changeCounter = 0;
    for (long i = 0; i < count; i++) {
      long number = count == 1 ? 0 : i * (blocks - 1) / (count - 1);
      sum.reset();
      sum.update(block, 0, main.read(number * SAMPLE_BYTES, block, SAMPLE_BYTES));
      checksums.add(sum.getValue());
      if (number == 0) {
        changeCounter =
            headerReader.database(Bytes.of(block)).map(FileHeader::changeCounter).orElse(0);
      }
    }
    return new ContentSample(checkpoints, size, changeCounter, checksums);
  }

  @Override
  public void close() {
    truncationMark.ifPresent(OpenFile.Mark::close);
  }
}
