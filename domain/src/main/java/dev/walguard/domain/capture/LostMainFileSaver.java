package dev.walguard.domain.capture;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Saves a deleted or replaced main file, together with its WAL, by copying it from a descriptor
 * that is still open. It can be called repeatedly while connections keep committing. It copies the
 * main file again only if the WAL no longer belongs on the earlier copy.
 */
public final class LostMainFileSaver {
  private static final Duration LOCK_TIMEOUT = Duration.ofMillis(100);
  private static final Duration PAUSE = Duration.ofMillis(5);
  private static final int MAX_TRIES = 5;

  /** The facts that change when the main file's content does. */
  private record MainFileState(long size, long modified, Optional<FileHeader> header) {
    /**
     * With a rollback journal, every commit raises the change counter. It goes back if SQLite takes
     * the hot journal of a replacement for its own, and rolls that back into the lost file. The
     * earlier copy is then the only sound one.
     */
    boolean isCurrentOrNewerThan(MainFileState now) {
      return equals(now)
          || (header.isPresent()
              && now.header.isPresent()
              && !header.get().wal()
              && !now.header.get().wal()
              && now.header.get().changeCounter() - header.get().changeCounter() < 0);
    }
  }

  private record MainCopy(WalCapturer.Saved saved, MainFileState content, boolean stillHeld) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    LostMainFileSaver create(DatabaseFiles db, OpenFile main, List<Ownership> folderOwners);
  }

  private final WalCapturer walCapturer;
  private final CaptureLocator captureLocator;
  private final CommittedContent committedContent;
  private final FileLookup lookup;
  private final Time time;
  private final HeaderReader headerReader;
  private final WalReader walReader;
  private final DatabaseFiles db;
  private final OpenFile main;
  private final List<Ownership> folderOwners;
  private Optional<MainCopy> mainCopy = Optional.empty();
  private Optional<WalCapturer.Saved> laterWal = Optional.empty();

  /** {@code folderOwners} are the {@link FolderOwners} from before the loss, if they are known. */
  public LostMainFileSaver(
      WalCapturer walCapturer,
      CaptureLocator captureLocator,
      CommittedContent committedContent,
      FileLookup lookup,
      Time time,
      HeaderReader headerReader,
      WalReader walReader,
      DatabaseFiles db,
      OpenFile main,
      List<Ownership> folderOwners) {
    this.walCapturer = walCapturer;
    this.captureLocator = captureLocator;
    this.committedContent = committedContent;
    this.lookup = lookup;
    this.time = time;
    this.headerReader = headerReader;
    this.walReader = walReader;
    this.db = db;
    this.main = main;
    this.folderOwners = folderOwners;
  }

  /**
   * Whether the main file's last commit is saved. This also checks that the capture still exists,
   * because it may have been deleted with the database's folder.
   */
  public boolean isSaved() throws IOException {
    return hasMainCopy() && mainCopy.orElseThrow().content.isCurrentOrNewerThan(mainFileState());
  }

  /** The capture that has the main file. */
  public Optional<Path> location() {
    return mainCopy.map(copy -> copy.saved.folder());
  }

  /**
   * Saves whatever has changed, and returns the newest capture. {@code wal} is empty for a database
   * with a rollback journal.
   */
  public WalCapturer.Saved save(ImmutableCaptureManifest.Builder manifest, Optional<OpenFile> wal)
      throws IOException {
    manifest.owner(main.facts().ownership()).folders(folderOwners);
    WalReader.Log log = walReader.read(wal.isPresent() ? wal.get() : Bytes.NONE);
    if (hasMainCopy()
        && log.commits() > 0
        && mainCopy.orElseThrow().saved.commits() > 0
        && mainCopy.get().saved.salts() == log.salts()) {
      Optional<WalCapturer.Saved> saved =
          walCapturer.save(db, main.facts().ownership(), manifest, log.source(), Optional.empty());
      if (saved.filter(capture -> capture.salts() == log.salts()).isPresent()) {
        replaceLaterWal(saved);
        return saved.get();
      }
    }
    boolean unchanged = log.commits() == 0 && isSaved();
    if (!unchanged) {
      copyMain(manifest, wal);
    } else if (mainCopy.orElseThrow().stillHeld
        && mainCopy.get().content.equals(mainFileState())
        && !manifest.salts(0).frames(0).commits(0).build().stillHeld()) {
      // The content is saved already. Save it again so that the manifest records that no process
      // holds the file, and so no commit can follow.
      BestEffort.run(() -> copyMain(manifest, wal));
    }
    return mainCopy.orElseThrow().saved;
  }

  /**
   * Removes the captures made so far, because the file is back at its path or no copy is wanted.
   */
  public void removeCaptures() throws IOException {
    replaceLaterWal(Optional.empty());
    if (mainCopy.isPresent()) {
      captureLocator.remove(mainCopy.get().saved.folder());
    }
    mainCopy = Optional.empty();
  }

  private boolean hasMainCopy() throws IOException {
    return mainCopy.isPresent()
        && lookup.stat(mainCopy.get().saved.folder().resolve(CopyStore.MAIN)).isPresent();
  }

  private void copyMain(ImmutableCaptureManifest.Builder manifest, Optional<OpenFile> wal)
      throws IOException {
    for (int tries = 1; tries <= MAX_TRIES; tries++) {
      boolean locked = wal.isEmpty() && lockForReading();
      try {
        MainFileState before = mainFileState();
        manifest.main(FileStamp.of(main.facts()));
        WalCapturer.Saved saved =
            wal.isPresent()
                ? saveCapture(manifest, wal.get(), main)
                : committedContent.read(
                    db, main, content -> saveCapture(manifest, Bytes.NONE, content));
        if (before.equals(mainFileState())) {
          replaceMainCopy(new MainCopy(saved, before, manifest.build().stillHeld()));
          return;
        }
        if (!existedBefore(saved.folder(), manifest.build())) {
          captureLocator.remove(saved.folder());
        }
      } finally {
        if (locked) {
          main.unlock(LockRange.SHARED);
        }
      }
    }
    throw new IOException("the database kept changing while it was being copied");
  }

  /**
   * Whether saving has returned an earlier capture of the same bytes instead of making a new one.
   * The earlier capture may be another process's only copy.
   */
  private boolean existedBefore(Path capture, CaptureManifest manifest) {
    try {
      return location().equals(Optional.of(capture))
          || captureLocator.list(db, /* verify= */ false).stream()
              .filter(stored -> stored.folder().equals(capture))
              .flatMap(stored -> stored.manifest().stream())
              .anyMatch(stored -> !stored.time().equals(manifest.time()));
    } catch (IOException e) {
      // A copy that may be torn must not stay.
      return false;
    }
  }

  private WalCapturer.Saved saveCapture(
      ImmutableCaptureManifest.Builder manifest, Bytes wal, Bytes content) throws IOException {
    return walCapturer
        .save(db, main.facts().ownership(), manifest, wal, Optional.of(content))
        .orElseThrow();
  }

  /**
   * Tries briefly to take a shared lock on the main file, and returns whether it succeeded. It does
   * not wait longer, because a connection in exclusive locking mode or in a large transaction keeps
   * its lock.
   */
  private boolean lockForReading() throws IOException {
    long start = time.nanos();
    while (!main.tryLock(LockRange.SHARED, OpenFile.Lock.READ)) {
      if (time.nanos() - start > LOCK_TIMEOUT.toNanos()) {
        return false;
      }
      time.pause(PAUSE);
    }
    return true;
  }

  private void replaceMainCopy(MainCopy newest) throws IOException {
    Optional<Path> earlier = location().filter(folder -> !folder.equals(newest.saved.folder()));
    mainCopy = Optional.of(newest);
    replaceLaterWal(Optional.empty());
    if (earlier.isPresent()) {
      captureLocator.remove(earlier.get());
    }
  }

  private void replaceLaterWal(Optional<WalCapturer.Saved> newest) throws IOException {
    Optional<WalCapturer.Saved> earlier = laterWal;
    laterWal = newest;
    if (earlier.isPresent() && !earlier.equals(newest)) {
      captureLocator.remove(earlier.get().folder());
    }
  }

  private MainFileState mainFileState() throws IOException {
    FileFacts facts = main.facts();
    return new MainFileState(facts.size(), facts.modified(), headerReader.database(main));
  }
}
