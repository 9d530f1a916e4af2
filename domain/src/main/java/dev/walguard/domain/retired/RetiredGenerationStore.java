package dev.walguard.domain.retired;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Changes how a retired generation is stored: copies its hard links into a capture, records a
 * capture's status, removes both, or puts its WAL back at the path.
 */
public final class RetiredGenerationStore {

  private final WalCapturer walCapturer;
  private final CaptureLocator captureLocator;
  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final SidecarLinkStore linkStore;
  private final JournalWriter journalWriter;

  public RetiredGenerationStore(
      WalCapturer walCapturer,
      CaptureLocator captureLocator,
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      OpenFiles openFiles,
      SidecarLinkStore linkStore,
      JournalWriter journalWriter) {
    this.walCapturer = walCapturer;
    this.captureLocator = captureLocator;
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.linkStore = linkStore;
    this.journalWriter = journalWriter;
  }

  /**
   * Removes a generation whose commits are all in the database. If there is any doubt about that,
   * its captures are kept.
   */
  public void removeOrKeep(
      DatabaseFiles db,
      EventSink events,
      RetiredGenerations retiredGenerations,
      RetiredGeneration applied)
      throws IOException {
    Optional<Finding> damage = retiredGenerations.damageOf(applied);
    if (damage.isPresent()) {
      keepUntilDiscarded(db, events, capture(db, applied), damage.get());
      dropLinks(applied);
    } else {
      remove(applied);
    }
  }

  /**
   * Saves a capture of the generation if it has hard links, and returns the folders of all its
   * captures.
   */
  public List<Path> capture(DatabaseFiles db, RetiredGeneration retired) throws IOException {
    Set<Path> folders = new LinkedHashSet<>();
    retired.captures().forEach(capture -> folders.add(capture.folder()));
    if (retired.links().isPresent()) {
      try (OpenFile wal = openFiles.open(retired.wal(), /* writable= */ false)) {
        walCapturer
            .save(
                db,
                ownership(db),
                CaptureManifest.builder().from(retired.manifest()),
                wal,
                Optional.empty())
            .ifPresent(saved -> folders.add(saved.folder()));
      }
    }
    return List.copyOf(folders);
  }

  /**
   * Saves the main file together with the generation, if the file is still that generation's base.
   * A program that has started a second WAL checkpoints it when it stops, and a merge would then
   * have no common ancestor.
   */
  public void saveWithAncestor(DatabaseFiles db, RetiredGeneration retired) throws IOException {
    try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false);
        OpenFile wal = openFiles.open(retired.wal(), /* writable= */ false)) {
      FileStamp before = FileStamp.of(main.file().facts());
      if (retired.main().isPresent() || !retired.belongsOn(Optional.of(before))) {
        return;
      }
      // The unchanged main file proves that the database lacks these commits.
      Optional<WalCapturer.Saved> saved =
          walCapturer.save(
              db,
              ownership(db),
              CaptureManifest.builder().from(retired.manifest()).main(before).witnessed(true),
              wal,
              Optional.of(main.file()));
      if (saved.isPresent() && !before.equals(FileStamp.of(main.file().facts()))) {
        captureLocator.remove(saved.get().folder());
      }
    }
  }

  public void remove(RetiredGeneration retired) throws IOException {
    for (CaptureStore.Stored capture : retired.captures()) {
      captureLocator.remove(capture.folder());
    }
    dropLinks(retired);
  }

  public void dropLinks(RetiredGeneration retired) throws IOException {
    if (retired.links().isPresent()) {
      linkStore.remove(retired.links().get());
    }
  }

  /** Removes the captures of a generation that was replayed. One that stays does no harm. */
  void removeCapturesIfPossible(RetiredGeneration retired) {
    for (CaptureStore.Stored capture : retired.captures()) {
      BestEffort.run(() -> captureLocator.remove(capture.folder()));
    }
  }

  /** Marks captures so that they stop waiting, but stay until the user discards them. */
  void keepUntilDiscarded(DatabaseFiles db, EventSink events, List<Path> captures, Finding damage)
      throws IOException {
    for (Path capture : captures) {
      captureLocator.setStatus(
          capture,
          ownership(db),
          CaptureStore.CaptureStatus.NEW.with(CaptureStore.State.MERGED_IN_PART));
      events.announce(Event.Type.CAPTURE_WAITING, damage.message(), Optional.of(capture));
    }
  }

  void putBack(DatabaseFiles db, RetiredGeneration retired, Ownership ownership)
      throws IOException {
    if (retired.links().filter(links -> links.walLink().equals(retired.wal())).isPresent()) {
      linkStore.linkBack(retired.wal(), db.wal());
      return;
    }
    try (OpenFile wal = openFiles.open(retired.wal(), /* writable= */ false);
        JournalWriter.Draft draft = journalWriter.draftCopy(db, ownership, wal)) {
      draft.publish(db.wal());
    }
  }

  boolean isTrusted(RetiredGeneration retired) {
    try {
      if (retired.captures().stream().anyMatch(capture -> capture.wal().equals(retired.wal()))) {
        captureLocator.verify(retired.folder());
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Replaces the generation's links by a capture, and records that the database was used without
   * it.
   */
  void leaveInCapture(DatabaseFiles db, RetiredGeneration retired) {
    try {
      List<Path> captures = capture(db, retired);
      dropLinks(retired);
      CaptureStore.CaptureStatus passed =
          new CaptureStore.CaptureStatus(
              CaptureStore.State.PASSED, retired.replacedCopy(), retired.ancestorCopy());
      for (Path capture : captures) {
        if (retired.captures().stream()
            .noneMatch(known -> known.folder().equals(capture) && known.status().equals(passed))) {
          captureLocator.setStatus(capture, ownership(db), passed);
        }
      }
    } catch (IOException e) {
      // The generation keeps waiting where it is, and the next open classifies it again.
    }
  }

  Ownership ownership(DatabaseFiles db) throws IOException {
    Optional<FileFacts> main = lookup.stat(db.main());
    if (main.isPresent()) {
      return main.get().ownership();
    }
    Optional<Ownership> sideFolderOwner = lookup.stat(db.sideFolder()).map(FileFacts::ownership);
    return captureLocator.list(db, /* verify= */ false).stream()
        .flatMap(capture -> capture.manifest().flatMap(CaptureManifest::owner).stream())
        .findFirst()
        .or(() -> sideFolderOwner)
        .orElse(Ownership.PRIVATE);
  }
}
