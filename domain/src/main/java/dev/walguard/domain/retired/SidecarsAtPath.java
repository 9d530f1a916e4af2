package dev.walguard.domain.retired;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.capture.SetAsideSidecars;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Saves the {@code -wal} or {@code -journal} beside a database when SQLite would destroy it, or
 * when it would damage the main file that is now at the path.
 */
public final class SidecarsAtPath {
  private final WalInspector walInspector;
  private final SetAsideSidecars setAsideSidecars;
  private final CaptureLocator captureLocator;
  private final WalCapturer walCapturer;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final PathChanges pathChanges;

  public SidecarsAtPath(
      WalInspector walInspector,
      SetAsideSidecars setAsideSidecars,
      CaptureLocator captureLocator,
      WalCapturer walCapturer,
      FileLookup lookup,
      OpenFiles openFiles,
      PathChanges pathChanges) {
    this.walInspector = walInspector;
    this.setAsideSidecars = setAsideSidecars;
    this.captureLocator = captureLocator;
    this.walCapturer = walCapturer;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.pathChanges = pathChanges;
  }

  /**
   * Saves and removes the journal and the WAL, which do not belong to the file that is now at the
   * main file's path.
   */
  public void saveAndRemove(DatabaseFiles db, EventSink events) throws IOException {
    if (lookup.size(db.journal()) > 0) {
      setAside(db, events, db.journal(), CopyStore.JOURNAL);
      pathChanges.remove(db.journal());
    }
    if (hasOnlyUnreadableFrames(db)) {
      setAside(db, events, db.wal(), CopyStore.WAL);
    }
    saveAndRemoveWal(db, events);
  }

  /**
   * Whether the WAL has content but no readable commit. A capture would keep nothing of such a WAL,
   * so it needs a plain copy.
   */
  private boolean hasOnlyUnreadableFrames(DatabaseFiles db) throws IOException {
    if (lookup.size(db.wal()) == 0) {
      return false;
    }
    return walInspector.read(db.wal()).commits() == 0
        && walInspector.commitsBehindDamage(db.wal()) == 0;
  }

  private void setAside(DatabaseFiles db, EventSink events, Path sidecar, String name)
      throws IOException {
    try (OpenFile open = openFiles.open(sidecar, /* writable= */ false)) {
      Path copy = setAsideSidecars.save(db, name, open);
      events.announce(
          Event.Type.CAPTURED,
          "%s had no database beside it, and was moved to %s.".formatted(sidecar, copy),
          Optional.of(copy));
    }
  }

  /** Saves the WAL in a capture, and removes it and the {@code -shm}. Leaves the journal alone. */
  public void saveAndRemoveWal(DatabaseFiles db, EventSink events) throws IOException {
    Optional<FileId> wal = lookup.identity(db.wal());
    Optional<WalCapturer.Saved> saved =
        wal.isPresent() ? capture(db, Cause.REPLACED) : Optional.empty();
    if (wal.isPresent() && lookup.pathRefersTo(db.wal(), wal.get())) {
      pathChanges.remove(db.wal());
      pathChanges.remove(db.shm());
    }
    saved.ifPresent(
        capture ->
            events.announce(
                Event.Type.CAPTURED,
                "%s belonged to a database file that was deleted or overwritten. It was moved to %s, with its %s."
                    .formatted(
                        db.wal(), capture.folder(), MessageText.count(capture.commits(), "commit")),
                Optional.of(capture.folder())));
  }

  /**
   * Captures the WAL if it has commits after a damaged frame. SQLite stops reading at the first
   * damaged frame, and its next commit would overwrite the rest.
   */
  void saveCommitsBehindDamage(DatabaseFiles db, EventSink events) throws IOException {
    Optional<FileFacts> before = lookup.stat(db.wal());
    long commits = walInspector.commitsBehindDamage(db.wal());
    // A WAL looks damaged for a moment if another program opens the database and writes during the
    // reading. Real damage reads the same again.
    boolean damaged =
        commits > 0
            && walInspector.commitsBehindDamage(db.wal()) == commits
            && lookup.stat(db.wal()).equals(before);
    Optional<WalCapturer.Saved> saved = damaged ? capture(db, Cause.CORRUPT) : Optional.empty();
    if (saved.isPresent()) {
      Path folder = saved.get().folder();
      Ownership ownership =
          lookup.stat(db.main()).map(FileFacts::ownership).orElse(Ownership.PRIVATE);
      captureLocator.setStatus(
          folder,
          ownership,
          CaptureStore.CaptureStatus.NEW.with(CaptureStore.State.MERGED_IN_PART));
      events.announce(
          Event.Type.CAPTURED,
          "%s is damaged, and SQLite discards the %s behind the damage. The database lacks them. The whole WAL is saved in %s."
              .formatted(db.wal(), MessageText.count(commits, "commit"), folder),
          Optional.of(folder));
    }
  }

  private Optional<WalCapturer.Saved> capture(DatabaseFiles db, Cause cause) throws IOException {
    Optional<FileFacts> main = lookup.stat(db.main());
    try (OpenFile wal = openFiles.open(db.wal(), /* writable= */ false)) {
      FileFacts owner = main.isPresent() ? main.get() : wal.facts();
      ImmutableCaptureManifest.Builder manifest =
          walCapturer
              .unwitnessedManifest(cause)
              .owner(owner.ownership())
              .main(main.map(FileStamp::of).orElse(new FileStamp(0, 0, 0, 0)));
      return walCapturer.save(db, owner.ownership(), manifest, wal, Optional.empty());
    }
  }
}
