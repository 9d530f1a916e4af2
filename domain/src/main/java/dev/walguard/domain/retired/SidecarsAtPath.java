package dev.walguard.domain.retired;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.ExclusiveLock;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Saves the {@code -wal} or {@code -journal} beside a database when SQLite would destroy it, or
 * when it would damage the main file that is now at the path.
 */
public final class SidecarsAtPath {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Consumer<Event> eventSink;

  public SidecarsAtPath(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, Consumer<Event> eventSink) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.eventSink = eventSink;
  }

  /** Saves any endangered sidecar before this process first opens the database for writing. */
  public void beforeOpen() throws Refusal, IOException {
    if (ports.lookup().size(db.main()) == 0) {
      // A program may reset its database by deleting only the main file. It must still be able to
      // start, so the leftover sidecars are saved and removed instead of refusing the open.
      if (new StrandedSidecars(ports, descriptorCache).find(db).isPresent()) {
        new HolderSearch(ports, descriptorCache).refuseSplit(db);
        saveAndRemove();
      }
    } else if (ports.lookup().size(db.wal()) > 0
        && !OpenSidecars.inUse(ports, descriptorCache, db.shm())) {
      resolveHealedWal(false);
      saveCommitsBehindDamage();
    }
  }

  /**
   * Saves and removes the journal and the WAL, which do not belong to the file that is now at the
   * main file's path.
   */
  public void saveAndRemove() throws IOException {
    if (ports.lookup().size(db.journal()) > 0) {
      setAside(db.journal(), CopyStore.JOURNAL);
      ports.paths().remove(db.journal());
    }
    if (hasOnlyUnreadableFrames()) {
      setAside(db.wal(), CopyStore.WAL);
    }
    saveAndRemoveWal();
  }

  /**
   * Whether the WAL has content but no readable commit. A capture would keep nothing of such a WAL,
   * so it needs a plain copy.
   */
  private boolean hasOnlyUnreadableFrames() throws IOException {
    if (ports.lookup().size(db.wal()) == 0) {
      return false;
    }
    try (OpenFile wal = ports.files().open(db.wal(), false)) {
      return ports.walReader().read(wal).commits() == 0
          && WalCapturer.commitsBehindDamage(ports, db.wal()) == 0;
    }
  }

  private void setAside(Path sidecar, String name) throws IOException {
    try (OpenFile open = ports.files().open(sidecar, false)) {
      CopyStore.Place place =
          new CopyStore.Place(
              db.sideFolder(), CopyStore.CopyKind.SET_ASIDE, open.facts().ownership());
      Path copy =
          ports.tools().copies().save(place, ports.time().now(), Map.of(name, open), Progress.NONE);
      publish(
          Event.Type.CAPTURED,
          "%s had no database beside it, and was moved to %s.".formatted(sidecar, copy),
          copy);
    }
  }

  /** Saves the WAL in a capture, and removes it and the {@code -shm}. Leaves the journal alone. */
  public void saveAndRemoveWal() throws IOException {
    Optional<FileId> wal = ports.lookup().identity(db.wal());
    Optional<WalCapturer.Saved> saved =
        wal.isPresent() ? capture(Cause.REPLACED) : Optional.empty();
    if (wal.isPresent() && ports.lookup().names(db.wal(), wal.get())) {
      ports.paths().remove(db.wal());
      ports.paths().remove(db.shm());
    }
    saved.ifPresent(
        capture ->
            publish(
                Event.Type.CAPTURED,
                "%s belonged to a database file that was deleted or overwritten. It was moved to %s, with its %s."
                    .formatted(
                        db.wal(), capture.folder(), MessageText.count(capture.commits(), "commit")),
                capture.folder()));
  }

  /**
   * Resolves a healed WAL (one that was deleted and linked back) after its last holder has died.
   * The user believes that this WAL is gone. If a backup has been copied over the main file, the
   * WAL is saved and removed. Otherwise it is checkpointed if {@code checkpoint} is set.
   *
   * @return whether a healed WAL is still at the path
   */
  public boolean resolveHealedWal(boolean checkpoint) throws IOException {
    Optional<FileId> wal = ports.lookup().identity(db.wal());
    Optional<SidecarLinkStore.LinkPair> healed =
        ports.links().list(db).stream()
            .filter(
                links ->
                    wal.equals(Optional.of(links.wal()))
                        && !ports.links().lastHeal(links).isEmpty())
            .findFirst();
    if (healed.isEmpty() || ports.lookup().stat(db.main()).isEmpty()) {
      return false;
    }
    if (OpenSidecars.inUse(ports, descriptorCache, healed.get().shmLink())) {
      return true;
    }
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), true)) {
      if (!main.file().tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE)) {
        return true;
      }
      try {
        return ports.lookup().names(db.wal(), healed.get().wal())
            && resolve(healed.get(), main.file(), checkpoint);
      } finally {
        ExclusiveLock.release(main.file());
      }
    }
  }

  private boolean resolve(SidecarLinkStore.LinkPair links, OpenFile main, boolean checkpoint)
      throws IOException {
    try (WalCheckpoint writer = new WalCheckpoint(ports, db, main)) {
      boolean belongs = belongsOn(main, links);
      if (belongs && !checkpoint) {
        return true;
      }
      saveCommitsBehindDamage();
      if (belongs && writer.run()) {
        publish(
            Event.Type.REPLAYED,
            "The program that used %s has died. Its commits were written to the database, and its WAL was removed."
                .formatted(db.main()),
            db.main());
      } else {
        saveAndRemoveWal();
      }
    }
    ports.links().remove(links);
    return false;
  }

  private boolean belongsOn(OpenFile main, SidecarLinkStore.LinkPair links) throws IOException {
    FileStamp now = FileStamp.of(main.facts());
    Optional<FileStamp> recorded =
        ports.links().baseline(links).map(SidecarLinkStore.Baseline::main);
    try (OpenSidecars files = OpenSidecars.ofLinks(ports, descriptorCache, links)) {
      return recorded.equals(Optional.of(now))
          || (now.size() > 0
              && recorded.filter(recordedStamp -> recordedStamp.inode() != now.inode()).isEmpty()
              && !new WalBaseProof(ports, db, main, files).isContradicted());
    }
  }

  /**
   * Captures the WAL if it has commits after a damaged frame. SQLite stops reading at the first
   * damaged frame, and its next commit would overwrite the rest.
   */
  private void saveCommitsBehindDamage() throws IOException {
    long commits = WalCapturer.commitsBehindDamage(ports, db.wal());
    Optional<WalCapturer.Saved> saved = commits > 0 ? capture(Cause.CORRUPT) : Optional.empty();
    if (saved.isPresent()) {
      Path folder = saved.get().folder();
      Ownership ownership =
          ports.lookup().stat(db.main()).map(FileFacts::ownership).orElse(Ownership.PRIVATE);
      ports
          .captures()
          .setStatus(
              folder,
              ownership,
              CaptureStore.CaptureStatus.NEW.with(CaptureStore.State.MERGED_IN_PART));
      publish(
          Event.Type.CAPTURED,
          "%s is damaged, and SQLite discards the %s behind the damage. The database lacks them. The whole WAL is saved in %s."
              .formatted(db.wal(), MessageText.count(commits, "commit"), folder),
          folder);
    }
  }

  private Optional<WalCapturer.Saved> capture(Cause cause) throws IOException {
    Optional<FileFacts> main = ports.lookup().stat(db.main());
    try (OpenFile wal = ports.files().open(db.wal(), false)) {
      FileFacts owner = main.isPresent() ? main.get() : wal.facts();
      ImmutableCaptureManifest.Builder manifest =
          CaptureManifest.builder()
              .time(ports.time().now())
              .cause(cause.code())
              .witnessed(false)
              .owner(owner.ownership())
              .main(main.map(FileStamp::of).orElse(new FileStamp(0, 0, 0, 0)));
      return new WalCapturer(ports, db).save(owner.ownership(), manifest, wal, Optional.empty());
    }
  }

  private void publish(Event.Type type, String message, Path location) {
    eventSink.accept(new EventPublisher(ports).of(type, db.main(), message, Optional.of(location)));
  }
}
