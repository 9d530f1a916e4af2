package dev.walguard.domain.guard;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.Generation;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.util.Optional;

/**
 * Checks whether the files of an {@link OpenGeneration} are still at their paths, and whether any
 * of them was overwritten in place.
 */
public final class GenerationCheck implements AutoCloseable {
  private static final int WAL_INDEX_HEADER_BYTES = 96;

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    GenerationCheck create(DatabaseFiles db, DescriptorCache.Lease main);
  }

  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final Time time;
  private final WalReader walReader;
  private final DatabaseFiles db;
  private final DescriptorCache.Lease main;
  private final OverwriteDetector overwriteDetector;
  private final FileCheckCache checkCache;
  private Optional<OpenSidecars> sidecars = Optional.empty();
  private Optional<WalIntegrityCheck> walIntegrity = Optional.empty();

  /** The files that the last call of {@link #status} found at the paths. */
  private Optional<FileFacts> seenMain = Optional.empty();

  private Optional<FileFacts> seenWal = Optional.empty();
  private Optional<FileFacts> seenShm = Optional.empty();

  public GenerationCheck(
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      OpenFiles openFiles,
      FileChangeNotifier changeNotifier,
      Time time,
      HeaderReader headerReader,
      WalReader walReader,
      DatabaseFiles db,
      DescriptorCache.Lease main) {
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.time = time;
    this.walReader = walReader;
    this.db = db;
    this.main = main;
    this.checkCache = new FileCheckCache(changeNotifier, db);
    this.overwriteDetector =
        new OverwriteDetector(descriptorLeases, lookup, openFiles, headerReader, db, main.file());
  }

  /** Includes these sidecars in later checks. */
  void beginWal(OpenSidecars opened) {
    sidecars = Optional.of(opened);
    walIntegrity = Optional.of(new WalIntegrityCheck(time, walReader, main.file(), opened));
  }

  /** Leaves the sidecars out of later checks, and forgets what earlier checks have seen. */
  void endWal() {
    sidecars = Optional.empty();
    walIntegrity.ifPresent(WalIntegrityCheck::close);
    walIntegrity = Optional.empty();
    overwriteDetector.forget();
    checkCache.close();
  }

  /**
   * Compares the open files with their paths, and checks them for overwrites. {@code thorough} also
   * verifies every frame of the WAL, which is needed before a checkpoint.
   */
  GenerationStatus status(boolean thorough) throws IOException {
    checkCache.end();
    Optional<FileFacts> facts = lookup.stat(db.main());
    seenMain = facts;
    seenWal = sidecars.isPresent() ? lookup.stat(db.wal()) : Optional.empty();
    seenShm =
        sidecars.flatMap(OpenSidecars::shmId).isPresent()
            ? lookup.stat(db.shm())
            : Optional.empty();
    Generation held =
        new Generation(
            Optional.of(main.id()),
            sidecars.map(OpenSidecars::walId),
            sidecars.flatMap(OpenSidecars::shmId));
    GenerationStatus status =
        held.compareWith(
            new Generation(
                facts.map(FileFacts::id), seenWal.map(FileFacts::id), seenShm.map(FileFacts::id)));
    if (facts.isEmpty() || status instanceof GenerationStatus.Replaced) {
      return status;
    }
    boolean copiedOver;
    if (status instanceof GenerationStatus.SidecarLost) {
      copiedOver = overwriteDetector.wasEmptied();
    } else if (sidecars.isPresent()) {
      copiedOver = overwriteDetector.wasOverwrittenInWalMode(facts.get(), sidecars.get());
    } else {
      copiedOver = overwriteDetector.wasOverwrittenInJournalMode(facts.get());
    }
    if (copiedOver) {
      return new GenerationStatus.Replaced(GenerationStatus.How.COPIED_OVER);
    }
    return status instanceof GenerationStatus.Intact && walIntegrity.isPresent()
        ? walIntegrity.get().check(seenWal.orElseThrow(), seenShm, thorough).orElse(status)
        : status;
  }

  /** Returns, once, whether a few pages of the main file were found changed in place. */
  boolean takeDamage() {
    return overwriteDetector.takeDamage();
  }

  Optional<Long> lastSalts() {
    return overwriteDetector.lastSalts();
  }

  /** Whether another WAL was copied over ours too. Called after the main file was replaced. */
  boolean walWasOverwrittenByCopy() throws IOException {
    return walIntegrity.isPresent() && walIntegrity.get().wasOverwrittenByCopy();
  }

  void noteOwnCommit() throws IOException {
    if (walIntegrity.isPresent()) {
      walIntegrity.get().noteOwnCommit();
    }
  }

  /**
   * Restores the length of a damaged {@code -shm} and zeroes its header. A process that accesses
   * its memory mapping then does not crash, and SQLite rebuilds the wal-index from the WAL.
   */
  void resetIndex(long size) throws IOException {
    try (DescriptorCache.Lease shm = descriptorLeases.lease(db.shm(), /* writable= */ true)) {
      if (sidecars.flatMap(OpenSidecars::shmId).equals(Optional.of(shm.id()))) {
        shm.file().resize(Math.max(size, shm.file().size()));
        shm.file().write(0, new byte[WAL_INDEX_HEADER_BYTES], WAL_INDEX_HEADER_BYTES);
        sidecars.orElseThrow().allowCheckpoints();
        walIntegrity.ifPresent(WalIntegrityCheck::noteIndexReset);
      }
    }
  }

  /** The permissions of the three files at the last file check; empty outside WAL mode. */
  Optional<FileRights> rights() {
    return seenMain.isEmpty() || seenWal.isEmpty() || seenShm.isEmpty()
        ? Optional.empty()
        : Optional.of(new FileRights(seenMain.get(), seenWal.get().ownership(), seenShm.get()));
  }

  /**
   * Creates or updates the kept links. Called right after {@link #status} found the files intact.
   */
  void maintainLinks(SidecarLinks sidecarLinks, SidecarLinks.Timing timing) throws IOException {
    if (sidecars.isPresent() && seenMain.isPresent() && seenWal.isPresent()) {
      sidecarLinks.renew(seenMain.get(), seenWal.get(), sidecars.get(), timing);
    }
  }

  /**
   * Whether a commit must be followed by a full check, because the change notifier would not report
   * what it may reveal.
   */
  boolean mustCheckAfterCommit() {
    return overwriteDetector.expectsRestart()
        || walIntegrity.filter(WalIntegrityCheck::mustCheckNextCommit).isPresent();
  }

  /**
   * Allows later checks to be skipped until a change is reported, if the last one saw no change.
   */
  void beginCaching() {
    if (overwriteDetector.unchangedAtLastCheck()) {
      checkCache.begin();
    }
  }

  boolean isCached() {
    return checkCache.isValid();
  }

  /** Whether a copy over the main file would have been detected, and none was. */
  boolean isKnownNotEmptied() throws IOException {
    return overwriteDetector.isKnownNotEmptied();
  }

  @Override
  public void close() {
    overwriteDetector.close();
  }
}
