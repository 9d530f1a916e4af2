package dev.walguard.domain.watch;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.guard.ExternalWalHealer;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Responds, for the watcher, when a database's files are deleted, moved, replaced or copied over.
 * It prefers remedies that need no action from the user: linking a WAL back, or replaying it once
 * its program has exited. Otherwise it saves the files, and reports which command to run.
 */
final class LossResponse implements AutoCloseable {
  /**
   * How long the folder must be unchanged before the watcher acts. Files are often deleted or moved
   * one after another, and acting in between would interfere.
   */
  private static final Duration QUIET_PERIOD = Duration.ofMillis(20);

  private static final int MAX_QUIET_WAITS = 10;
  private static final Duration BETWEEN_CAPTURE_LISTINGS = Duration.ofSeconds(1);

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Watcher.Settings settings;
  private final WatchEvents events;
  private final WatchedMainFile mainFile;
  private final WatchedWal wal;
  private final LostFileResponse lostFiles;
  private final SidecarsAtPath sidecars;
  private final ExternalWalHealer healer;
  private final WalDamageResponse walDamage;
  private Optional<List<Path>> knownCaptures = Optional.empty();
  private long nextCaptureListing;
  private boolean healedWalAtPath;

  LossResponse(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      Watcher.Settings settings,
      WatchEvents events) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.settings = settings;
    this.events = events;
    this.mainFile = new WatchedMainFile(ports, descriptorCache, db);
    this.wal = new WatchedWal(ports, descriptorCache, db);
    this.lostFiles =
        new LostFileResponse(ports, descriptorCache, db, events, settings.savesDeleted());
    this.sidecars = new SidecarsAtPath(ports, descriptorCache, db, this::publish);
    this.healer = new ExternalWalHealer(ports, descriptorCache, db);
    this.walDamage = new WalDamageResponse(ports, descriptorCache, db, events);
    this.nextCaptureListing = ports.time().nanos();
  }

  /**
   * Runs one round. Returns whether the database's content may have changed in a way that calls for
   * a check.
   */
  boolean respond() throws Refusal, IOException {
    boolean mainChanged = respondToMainFile();
    boolean orphaned = respondToWal();
    if (mainFile.takeTruncation()) {
      mainChanged = true;
      events.report(
          "damage_found",
          "%s was truncated. The rows in the part that was cut off may be lost, and a program that goes on writing can leave zeros in their place. Run: %s"
              .formatted(db.main(), MessageText.command("doctor", db.main())),
          Optional.empty());
    }
    boolean released = lostFiles.follow();
    if (!lostFiles.isFollowing() && wal.sharesIndexWithAnotherWal()) {
      // No process holds the linked WAL, although its -shm is in use with another WAL.
      wal.forget();
      orphaned = true;
    }
    if (!lostFiles.isFollowing()) {
      released |= walDamage.respond();
    }
    if (!lostFiles.isFollowing() && !walDamage.isDamaged()) {
      if (orphaned || released) {
        replay();
      }
      reportWaitingCaptures(mainChanged || orphaned || released);
    }
    return mainChanged || released;
  }

  boolean followsLostFiles() {
    return lostFiles.isFollowing();
  }

  boolean followsDeletedWal() {
    return lostFiles.followsDeletedWal();
  }

  /**
   * Whether a WAL that was linked back is still at its path. It has to be checkpointed as soon as
   * its program dies.
   */
  boolean hasHealedWal() {
    return healedWalAtPath;
  }

  @Override
  public void close() throws Refusal, IOException {
    try (mainFile;
        wal) {
      lostFiles.close();
    }
  }

  private boolean respondToMainFile() throws Refusal, IOException {
    if (mainFile.check() == WatchedMainFile.Status.IN_PLACE) {
      return false;
    }
    awaitQuietFolder();
    WatchedMainFile.Status status = mainFile.check();
    if (status == WatchedMainFile.Status.IN_PLACE) {
      return false;
    }
    boolean hadContent = mainFile.lastSeen().filter(file -> file.size() > 0).isPresent();
    if (status == WatchedMainFile.Status.COPIED_OVER) {
      removeStaleWal();
    } else {
      takeLostMain();
    }
    mainFile.acceptChange();
    if (hadContent && mainFile.lastSeen().isPresent()) {
      events.report(
          "replaced",
          db.main()
              + (status == WatchedMainFile.Status.COPIED_OVER
                  ? " was overwritten. Rows that were only in the old file are lost, unless a backup has them."
                  : " was replaced by another file."),
          Optional.empty());
    }
    return true;
  }

  /**
   * After a copy over the main file, saves and removes the old WAL. Otherwise the next program
   * would apply that WAL to the new content.
   */
  private void removeStaleWal() throws Refusal, IOException {
    if (wal.isStaleAtPath()) {
      sidecars.saveAndRemoveWal();
    } else if (ports.lookup().stat(db.wal()).isPresent()) {
      dropLinksIfAtPath();
    }
    lostFiles.noteCopiedOver();
    wal.forget();
  }

  private void dropLinksIfAtPath() throws IOException {
    Optional<SidecarLinkStore.LinkPair> links = wal.present();
    if (links.isPresent() && ports.lookup().names(db.wal(), links.get().wal())) {
      wal.drop();
    }
  }

  private void takeLostMain() throws Refusal, IOException {
    Optional<Path> handle = mainFile.handle();
    if (handle.isPresent() && needsSaving(handle.get())) {
      lostFiles.takeLostMain(handle.get(), wal.open(), mainFile.folders());
    } else if (handle.isPresent()) {
      wal.drop();
    }
    wal.forget();
  }

  /**
   * Whether a main file that has lost its path must be saved. A file that was only moved needs
   * saving only if its WAL was not moved with it.
   */
  private boolean needsSaving(Path handle) throws IOException {
    Optional<FileId> walId = wal.walId();
    Optional<FileFacts> file = ports.lookup().stat(handle).filter(facts -> facts.size() > 0);
    if (file.isEmpty()) {
      return false;
    }
    if (file.get().links() == 0) {
      boolean deleted = ports.lookup().stat(db.main()).isEmpty();
      return (settings.savesDeleted() || !deleted)
          && (deleted || walId.isPresent() || !mainFile.isUnwrittenReplacement(file.get()));
    }
    if (walId.isEmpty()) {
      return false;
    }
    try (DescriptorCache.Lease moved = descriptorCache.lease(ports, handle, false)) {
      Optional<Path> path = moved.file().currentPath();
      return path.isEmpty()
          || !ports.lookup().names(new DatabaseFiles(path.get()).wal(), walId.get());
    }
  }

  /**
   * Heals a deleted WAL if possible. Returns whether a lost WAL has just been left without a
   * holder.
   */
  private boolean respondToWal() throws Refusal, IOException {
    WatchedWal.Status status = updateWal();
    if (status == WatchedWal.Status.LOST_IN_USE && settings.heals()) {
      if (!lostFiles.isFollowing()) {
        awaitQuietFolder();
      }
      status = updateWal();
      if (status == WatchedWal.Status.LOST_IN_USE) {
        // If this fails, the WAL is saved instead, and a failure of that is reported.
        BestEffort.run(() -> healer.attempt().ifPresent(this::publishHeal));
      }
    }
    healedWalAtPath = wal.wasHealed() && sidecars.resolveHealedWal(true);
    return status == WatchedWal.Status.ORPHANED;
  }

  /**
   * Updates the WAL's links. If the main file has changed during this round, does nothing and
   * leaves the change to the next round.
   */
  private WatchedWal.Status updateWal() throws IOException {
    return mainFile.check() == WatchedMainFile.Status.IN_PLACE
            && mainFile.lastSeen().isPresent()
            && !isWalOfAnotherFile()
        ? wal.update(mainFile.lastSeen().get())
        : WatchedWal.Status.IN_PLACE;
  }

  private void publishHeal(ExternalWalHealer.Healed healed) {
    publish(
        new EventPublisher(ports)
            .of(Event.Type.HEALED, db.main(), healer.message(healed), Optional.empty()));
  }

  /**
   * Whether the WAL at the path may belong to an earlier main file. The WAL of a replaced database
   * stays at its path, and must never be recorded as belonging to the replacement.
   */
  private boolean isWalOfAnotherFile() throws IOException {
    Optional<FileId> atPath = ports.lookup().identity(db.wal());
    return atPath.isPresent()
        && wal.walId().isEmpty()
        && wal.present().isEmpty()
        && (lostFiles.follows(atPath.get()) || !healer.isMainFileInUse());
  }

  private void replay() throws IOException {
    try {
      new RetiredWalResolver(ports, descriptorCache, db, this::publish).replayUnattended();
    } catch (Refusal inUse) {
      // Another process is resolving the generation, or it will be reported as waiting.
    }
  }

  /**
   * Reports the captures that wait for a rescue. Classifying captures reads them, so it is done
   * only when something has changed.
   */
  private void reportWaitingCaptures(boolean afterChange) throws IOException {
    if (!afterChange && ports.time().nanos() - nextCaptureListing < 0) {
      return;
    }
    nextCaptureListing = ports.time().nanos() + BETWEEN_CAPTURE_LISTINGS.toNanos();
    boolean exists = ports.lookup().stat(db.main()).isPresent();
    List<Path> captures =
        ports.captures().list(db, false).stream()
            .filter(capture -> capture.status().state().waits())
            // Skip a database that was deleted with its folder and has been created again: the old
            // one was not wanted.
            .filter(
                capture ->
                    !exists || capture.manifest().flatMap(CaptureManifest::expires).isEmpty())
            .map(CaptureStore.Stored::folder)
            .toList();
    if (afterChange
        || !knownCaptures.equals(Optional.of(captures))
        || (captures.isEmpty() && events.holds("capture_waiting"))) {
      RetiredGenerations retiredGenerations =
          RetiredGenerations.readUnverified(ports, descriptorCache, db);
      List<String> waiting =
          retiredGenerations.waiting().stream()
              .filter(retired -> !exists || retired.manifest().expires().isEmpty())
              .map(retiredGenerations::describeWithAdvice)
              .toList();
      events.condition("capture_waiting", !waiting.isEmpty(), () -> String.join(" ", waiting));
      knownCaptures = Optional.of(captures);
    }
  }

  private void awaitQuietFolder() throws IOException {
    Optional<Long> modified = Optional.empty();
    for (int waits = 0; waits < MAX_QUIET_WAITS; waits++) {
      Optional<Long> now =
          Optional.of(ports.lookup().stat(db.folder()).map(FileFacts::modified).orElse(0L));
      if (now.equals(modified)) {
        return;
      }
      modified = now;
      ports.time().pause(QUIET_PERIOD);
    }
  }

  private void publish(Event event) {
    new EventPublisher(ports).publish(event, List.of());
    events.report(event.type().code(), event.message(), event.location());
  }
}
