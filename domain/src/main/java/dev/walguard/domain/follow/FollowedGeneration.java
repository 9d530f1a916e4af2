package dev.walguard.domain.follow;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.capture.LostMainFileSaver;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.model.Cause;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps one generation's lost WAL, lost main file or both open, and saves them again as their
 * holders commit.
 */
public final class FollowedGeneration implements AutoCloseable {
  /** The state that is compared to decide whether the generation must be saved again. */
  private record SavedState(
      Optional<SidecarLinkStore.Baseline> base,
      boolean stillHeld,
      boolean overwritten,
      boolean concurrent,
      boolean mainLost,
      Optional<WalState> wal) {}

  private record WalState(long size, long modified, Optional<WalReader.WalIndex> index) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    FollowedGeneration create(
        DatabaseFiles db,
        Optional<OpenSidecars> sidecars,
        Optional<SidecarLinkStore.Baseline> recorded);
  }

  private final LostMainFileSaver.Factory lostMainFileSaverFactory;
  private final WalBaseProof.Factory walBaseProofFactory;
  private final WalInspector walInspector;
  private final CaptureLocator captureLocator;
  private final WalCapturer walCapturer;
  private final FileLookup lookup;
  private final DatabaseFiles db;
  private final Optional<OpenSidecars> sidecars;
  private final Set<Long> savedSalts = new HashSet<>();

  /** The generation's own main file, once that file has lost its path. */
  private Optional<DescriptorCache.Lease> ownMain = Optional.empty();

  private Optional<LostMainFileSaver> lostMainSaver = Optional.empty();
  private Optional<WalCapturer.Saved> saved = Optional.empty();
  private Optional<WalCapturer.Saved> walOnlyCapture = Optional.empty();
  private Optional<SidecarLinkStore.Baseline> base;
  private boolean baseProvenAtLastCheck;
  private boolean contradicted;
  private boolean overwritten;
  private boolean concurrent;
  private Optional<SavedState> lastSaved = Optional.empty();

  /**
   * Starts to follow a generation.
   *
   * @param sidecars empty for a database that uses a rollback journal
   * @param recorded the baseline that was stored with the WAL's hard links, if any
   */
  public FollowedGeneration(
      LostMainFileSaver.Factory lostMainFileSaverFactory,
      WalBaseProof.Factory walBaseProofFactory,
      WalInspector walInspector,
      CaptureLocator captureLocator,
      WalCapturer walCapturer,
      FileLookup lookup,
      DatabaseFiles db,
      Optional<OpenSidecars> sidecars,
      Optional<SidecarLinkStore.Baseline> recorded) {
    this.lostMainFileSaverFactory = lostMainFileSaverFactory;
    this.walBaseProofFactory = walBaseProofFactory;
    this.walInspector = walInspector;
    this.captureLocator = captureLocator;
    this.walCapturer = walCapturer;
    this.lookup = lookup;
    this.db = db;
    this.sidecars = sidecars;
    this.base = recorded;
  }

  Optional<OpenSidecars> sidecars() {
    return sidecars;
  }

  Optional<DescriptorCache.Lease> ownMain() {
    return ownMain;
  }

  Optional<WalCapturer.Saved> saved() {
    return saved;
  }

  /** The identities of the WAL and the lost main file that are kept open. */
  Set<FileId> files() {
    return Stream.of(sidecars.map(OpenSidecars::walId), ownMain.map(DescriptorCache.Lease::id))
        .flatMap(Optional::stream)
        .collect(Collectors.toSet());
  }

  void noteMainLost(DescriptorCache.Lease main, List<Ownership> folders) {
    ownMain = Optional.of(main);
    lostMainSaver = Optional.of(lostMainFileSaverFactory.create(db, main.file(), folders));
    base = Optional.empty();
    baseProvenAtLastCheck = false;
  }

  /** Records that the main file was moved back to its path, and removes the captures of it. */
  void noteMainMovedBack() throws IOException {
    if (lostMainSaver.isPresent()) {
      lostMainSaver.get().removeCaptures();
    }
    ownMain = Optional.empty();
    lostMainSaver = Optional.empty();
    saved = walOnlyCapture;
    lastSaved = Optional.empty();
  }

  void noteOverwritten() {
    overwritten = true;
    base = Optional.empty();
  }

  /** Whether the main file at the path is proven to be the base of this WAL's frames. */
  boolean hasProvenBase() {
    return base.isPresent();
  }

  /** Whether the main file has no name left, and the WAL is empty. */
  boolean isDeletedWithEmptyWal() throws IOException {
    return ownMain.isPresent()
        && ownMain.get().file().facts().links() == 0
        && sidecars.isPresent()
        && sidecars.get().wal().size() == 0;
  }

  /**
   * Whether a checkpoint of this WAL would damage what something else has written to the main file.
   */
  boolean endangersMain() {
    return overwritten || contradicted || concurrent;
  }

  /** Checks again whether the main file at the path is the base of this WAL's frames. */
  void updateBaseProof(OpenFile main) throws IOException {
    if (ownMain.isEmpty() && sidecars.isPresent() && !overwritten) {
      WalBaseProof baseProof = walBaseProofFactory.create(db, main, sidecars.get());
      base =
          baseProvenAtLastCheck
              ? baseProof.proveSince(base.orElseThrow())
              : baseProof.prove(base, /* knownNotOverwritten= */ false);
      contradicted = base.isEmpty() && baseProof.isContradicted();
      concurrent = concurrent || baseProof.wasCheckpointedUnderSecondGeneration();
      base = base.filter(unused -> !concurrent);
      baseProvenAtLastCheck = base.isPresent();
    }
  }

  /**
   * Saves the generation if it has changed, or if its capture has disappeared.
   *
   * @param main the main file that is now at the path
   */
  void save(Optional<OpenFile> main, boolean stillHeld) throws IOException {
    Optional<WalState> wal = Optional.empty();
    if (sidecars.isPresent()) {
      FileFacts facts = sidecars.get().wal().facts();
      wal = Optional.of(new WalState(facts.size(), facts.modified(), sidecars.get().index()));
    }
    SavedState now =
        new SavedState(base, stillHeld, overwritten, concurrent, ownMain.isPresent(), wal);
    if (lastSaved.equals(Optional.of(now)) && isStillSaved()) {
      return;
    }
    if (lostMainSaver.isEmpty()) {
      saveWalAlone(main, stillHeld);
    } else {
      saveWithMain(lostMainSaver.get(), main, stillHeld);
    }
    saved.ifPresent(capture -> savedSalts.add(capture.salts()));
    lastSaved = Optional.of(now);
  }

  /**
   * Whether the main file has all of this WAL's commits, because the last holder checkpointed on
   * closing.
   */
  boolean isCheckpointed(OpenFile main) throws IOException {
    return ownMain.isEmpty()
        && sidecars.isPresent()
        && !endangersMain()
        && !wasEmptiedUncheckpointed()
        && walInspector.isCheckpointed(sidecars.get(), main);
  }

  /**
   * Removes the captures that hold only this WAL, whichever process saved them. Call this once the
   * database has all their commits.
   */
  void removeCaptures() throws IOException {
    for (CaptureStore.Stored capture : captureLocator.list(db, /* verify= */ false)) {
      if (!capture.hasMain()
          && capture.status().state().waits()
          && capture
              .manifest()
              .filter(manifest -> savedSalts.contains(manifest.salts()))
              .isPresent()) {
        captureLocator.remove(capture.folder());
      }
    }
    saved = Optional.empty();
    walOnlyCapture = Optional.empty();
  }

  ImmutableCaptureManifest.Builder manifest(Optional<OpenFile> main, boolean stillHeld)
      throws IOException {
    boolean replaced = ownMain.isPresent() || main.isEmpty() || overwritten;
    return walCapturer
        .manifest(replaced ? Cause.REPLACED : Cause.DELETED_WAL, ownershipSource(main))
        // Without a WAL the holder cannot commit any more: SQLite refuses a write that needs a
        // rollback journal once the file has lost its path.
        .stillHeld(stillHeld && sidecars.isPresent())
        .concurrent(concurrent)
        .base(base)
        .index(sidecars.isPresent() ? sidecars.get().index() : Optional.empty());
  }

  @Override
  public void close() throws IOException {
    if (sidecars.isPresent()) {
      sidecars.get().close();
    }
  }

  private boolean wasEmptiedUncheckpointed() throws IOException {
    OpenSidecars files = sidecars.orElseThrow();
    return files.salts().isEmpty()
        && files.index().filter(index -> index.frames() > index.backfilled()).isPresent();
  }

  private boolean isStillSaved() throws IOException {
    return (saved.isEmpty() || lookup.stat(saved.get().folder()).isPresent())
        && (lostMainSaver.isEmpty() || lostMainSaver.get().isSaved());
  }

  private void saveWithMain(LostMainFileSaver file, Optional<OpenFile> main, boolean stillHeld)
      throws IOException {
    try {
      if (sidecars.isPresent()) {
        sidecars.get().blockCheckpoints();
      }
      saved = Optional.of(file.save(manifest(main, stillHeld), sidecars.map(OpenSidecars::wal)));
    } catch (IOException e) {
      // Try the WAL alone. It may fit on the disk even if the much larger main file does not.
      if (sidecars.isPresent()) {
        BestEffort.run(() -> saveWalAlone(main, stillHeld));
      }
      throw e;
    } finally {
      if (sidecars.isPresent()) {
        sidecars.get().allowCheckpoints();
      }
    }
    replaceWalAlone(Optional.empty());
  }

  private void saveWalAlone(Optional<OpenFile> main, boolean stillHeld) throws IOException {
    saved =
        walCapturer.save(
            db,
            ownershipSource(main).facts().ownership(),
            manifest(main, stillHeld),
            sidecars.orElseThrow().wal(),
            Optional.empty());
    replaceWalAlone(saved);
  }

  /**
   * Records the newest WAL-only capture and removes the previous one. SQLite restarts a WAL only
   * after checkpointing all of it, so the earlier capture is never needed.
   */
  private void replaceWalAlone(Optional<WalCapturer.Saved> newest) throws IOException {
    Optional<Path> earlier = walOnlyCapture.map(WalCapturer.Saved::folder);
    walOnlyCapture = newest;
    if (earlier.isPresent() && !earlier.equals(saved.map(WalCapturer.Saved::folder))) {
      captureLocator.remove(earlier.get());
    }
  }

  private OpenFile ownershipSource(Optional<OpenFile> main) {
    return ownMain
        .map(DescriptorCache.Lease::file)
        .or(() -> main)
        .orElseGet(() -> sidecars.orElseThrow().wal());
  }
}
