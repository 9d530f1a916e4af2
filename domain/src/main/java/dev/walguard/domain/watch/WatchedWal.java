package dev.walguard.domain.watch;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.Generation;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Keeps hard links to the {@code -wal} and {@code -shm} that a watched program uses, with a
 * baseline: the state of the main file that the WAL's frames apply to. The links and the baseline
 * allow a deleted WAL to be linked back, or replayed after its program has died.
 */
public final class WatchedWal implements AutoCloseable {
  /** Whether the linked sidecars are still at their paths. */
  enum Status {
    /** The sidecars are at their paths, or there are none. */
    IN_PLACE,
    /** A live process uses the sidecars, and one or both have lost their paths. */
    LOST_IN_USE,
    /** The WAL has lost its path, nobody uses it, and the main file lacks its commits. */
    ORPHANED
  }

  private static final int MAX_RESTARTS_IN_A_ROUND = 1 << 16;

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    WatchedWal create(DatabaseFiles db);
  }

  private final SidecarOpener sidecarOpener;
  private final DescriptorLeases descriptorLeases;
  private final WalInspector walInspector;
  private final WalBaseProof.Factory walBaseProofFactory;
  private final FileLookup lookup;
  private final SidecarLinkStore linkStore;
  private final DatabaseFiles db;
  private Optional<SidecarLinkStore.LinkPair> links = Optional.empty();
  private Optional<SidecarLinkStore.Baseline> baseline = Optional.empty();
  private boolean createdLinks;
  private final SidecarReferences references;

  /** The wal-index and the WAL as the last round saw them at their paths. */
  private Optional<WalReader.WalIndex> lastIndex = Optional.empty();

  private Optional<FileFacts> lastWal = Optional.empty();

  /** The sidecars for which linking failed, as it does on a file system without hard links. */
  private Optional<Generation> unlinkable = Optional.empty();

  public WatchedWal(
      SidecarOpener sidecarOpener,
      DescriptorLeases descriptorLeases,
      WalInspector walInspector,
      WalBaseProof.Factory walBaseProofFactory,
      FileLookup lookup,
      OpenFiles openFiles,
      SidecarLinkStore linkStore,
      DatabaseFiles db) {
    this.sidecarOpener = sidecarOpener;
    this.descriptorLeases = descriptorLeases;
    this.walInspector = walInspector;
    this.walBaseProofFactory = walBaseProofFactory;
    this.lookup = lookup;
    this.linkStore = linkStore;
    this.db = db;
    this.references = new SidecarReferences(sidecarOpener, lookup, openFiles, db);
  }

  /**
   * Brings the links and the baseline up to date, and returns the status of the linked sidecars.
   *
   * @param main the main file as it was just seen, before any copy over it had begun
   */
  Status update(FileFacts main) throws IOException {
    Optional<FileFacts> wal = lookup.stat(db.wal());
    Generation atPath =
        new Generation(Optional.of(main.id()), wal.map(FileFacts::id), lookup.identity(db.shm()));
    boolean inPlace =
        links
            .filter(
                linkPair ->
                    atPath.wal().equals(Optional.of(linkPair.wal()))
                        && atPath.shm().equals(linkPair.shm()))
            .isPresent();
    if (links.isPresent()
        && !(inPlace && wal.orElseThrow().links() > 1)
        && existingLinks().isEmpty()) {
      forget();
    }
    if (links.isEmpty() && !references.walId().equals(atPath.wal())) {
      references.close();
    }
    if (links.isPresent()) {
      advanceBaseline(links.get(), main);
      if (inPlace) {
        recordWalPosition(wal);
        return Status.IN_PLACE;
      }
      Status status = classifyLoss(links.get(), atPath);
      if (status != Status.IN_PLACE) {
        return status;
      }
    }
    link(main, atPath);
    recordWalPosition(wal);
    return Status.IN_PLACE;
  }

  /** The links, if they still exist. */
  Optional<SidecarLinkStore.LinkPair> existingLinks() throws IOException {
    return links.isPresent() && linkStore.list(db).contains(links.get()) ? links : Optional.empty();
  }

  /** The identity of the WAL that was last seen in use. */
  Optional<FileId> walId() throws IOException {
    return references.walId();
  }

  /** Opens the sidecars that were last seen in use, even if they have no name any more. */
  Optional<OpenSidecars> open() throws IOException {
    return references.open();
  }

  /** Whether the linked {@code -shm} is at its path, beside another WAL. */
  boolean sharesIndexWithAnotherWal() throws IOException {
    return links.isPresent()
        && lookup.identity(db.shm()).equals(links.get().shm())
        && lookup.identity(db.wal()).filter(id -> !id.equals(links.get().wal())).isPresent();
  }

  /** Whether any process has healed these sidecars, by linking them back to their paths. */
  boolean wasHealed() {
    return links.filter(linkPair -> !linkStore.lastHealToken(linkPair).isEmpty()).isPresent();
  }

  /**
   * Whether, after a copy over the main file, the WAL at the path still belongs to the old content.
   * It does not if a backup's own WAL was copied over it too.
   */
  boolean isStaleAtPath() throws IOException {
    Optional<SidecarLinkStore.LinkPair> linkPair = existingLinks();
    if (linkPair.isEmpty() || !lookup.pathRefersTo(db.wal(), linkPair.get().wal())) {
      return false;
    }
    try (OpenSidecars files = sidecarOpener.ofLinks(linkPair.get())) {
      OptionalLong salts = files.salts();
      boolean foreign =
          salts.isPresent()
              && files.index().filter(index -> index.salts() != salts.getAsLong()).isPresent();
      long overwriteTime = lookup.stat(db.main()).map(FileFacts::changed).orElse(Long.MAX_VALUE);
      return !foreign
          && !wasRewritten(files)
          && (files.isIndexInUse() || files.wal().facts().changed() < overwriteTime);
    }
  }

  /**
   * Deletes the hard links. Use this for files that are not wanted, or that are part of a whole
   * database elsewhere.
   */
  void deleteLinks() throws IOException {
    if (links.isPresent()) {
      linkStore.remove(links.get());
    }
    forget();
  }

  /** Stops tracking the hard links but leaves them on disk, for a later replay or rescue. */
  void forget() {
    links = Optional.empty();
    baseline = Optional.empty();
    lastIndex = Optional.empty();
    lastWal = Optional.empty();
    references.close();
  }

  /**
   * Deletes the links that this watcher created, if their WAL is still in place and was never
   * healed. Abandoned links would keep the WAL's disk space in use after SQLite has deleted it.
   */
  @Override
  public void close() throws IOException {
    references.close();
    if (createdLinks
        && links.isPresent()
        && !wasHealed()
        && lookup.pathRefersTo(db.wal(), links.get().wal())) {
      deleteLinks();
    }
  }

  private void recordWalPosition(Optional<FileFacts> wal) throws IOException {
    if (!wal.equals(lastWal) && links.isPresent()) {
      try (OpenSidecars files = sidecarOpener.ofLinks(links.get())) {
        lastIndex = files.index();
        if (lastIndex.isPresent()
            && lastIndex.get().frames() > 0
            && !files.hasCommitAt(lastIndex.get().salts(), lastIndex.get().frames())) {
          // Forget the position in a damaged WAL: the next program will rebuild the wal-index with
          // fewer frames.
          lastIndex = Optional.empty();
        }
      }
      lastWal = wal;
    }
  }

  /**
   * Whether something other than SQLite has overwritten the WAL since the last round. SQLite's own
   * writes always lead to a later commit: either more frames, or a restart, which increments the
   * first salt.
   */
  private boolean wasRewritten(OpenSidecars files) throws IOException {
    Optional<WalReader.WalIndex> index = files.index();
    if (index.isEmpty()
        || lastIndex.isEmpty()
        || lastWal.orElseThrow().modified() == files.wal().facts().modified()) {
      return false;
    }
    int restarts =
        (int) (index.get().salts() >> Integer.SIZE)
            - (int) (lastIndex.get().salts() >> Integer.SIZE);
    return index.get().salts() == lastIndex.get().salts()
        ? index.get().frames() <= lastIndex.get().frames() && !files.writerRunning()
        : restarts <= 0 || restarts > MAX_RESTARTS_IN_A_ROUND;
  }

  private Status classifyLoss(SidecarLinkStore.LinkPair linkPair, Generation atPath)
      throws IOException {
    if (sidecarOpener.inUse(linkPair.shmLink())) {
      return Status.LOST_IN_USE;
    }
    if (atPath.wal().equals(Optional.of(linkPair.wal()))) {
      // Only the -shm is gone, and the next program builds a new one.
      return Status.IN_PLACE;
    }
    try (OpenSidecars files = sidecarOpener.ofLinks(linkPair);
        DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      if (walInspector.isCheckpointed(files, main.file())) {
        deleteLinks();
        return Status.IN_PLACE;
      }
    }
    forget();
    return Status.ORPHANED;
  }

  /** Advances the baseline if this WAL's own checkpoints explain how the main file has changed. */
  private void advanceBaseline(SidecarLinkStore.LinkPair linkPair, FileFacts seen)
      throws IOException {
    FileStamp stamp = FileStamp.of(seen);
    if (baseline.isEmpty() || baseline.get().main().equals(stamp)) {
      return;
    }
    try (OpenSidecars files = sidecarOpener.ofLinks(linkPair);
        DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      Optional<SidecarLinkStore.Baseline> next =
          walBaseProofFactory
              .create(db, main.file(), files)
              .proveSince(baseline.get())
              .filter(found -> found.main().equals(stamp));
      if (next.isPresent()) {
        storeBaseline(linkPair, seen, next.get());
      }
    }
  }

  /**
   * Creates hard links to the sidecars if they are in use. An unused WAL is not linked, because
   * nothing shows that it belongs to this main file.
   */
  private void link(FileFacts main, Generation atPath) throws IOException {
    if (atPath.wal().isEmpty()
        || atPath.shm().isEmpty()
        || unlinkable.equals(Optional.of(atPath))
        || !sidecarOpener.inUse(db.shm())) {
      return;
    }
    references.renew();
    try {
      List<SidecarLinkStore.LinkPair> before = linkStore.list(db);
      SidecarLinkStore.LinkPair linkPair =
          linkStore.createLinks(db, main.ownership(), atPath.wal().get(), atPath.shm());
      createdLinks = !before.contains(linkPair);
      links = Optional.of(linkPair);
      try (OpenSidecars files = sidecarOpener.ofLinks(linkPair)) {
        storeBaseline(linkPair, main, firstBaseline(main, files));
      }
    } catch (IOException e) {
      // Without links, a deleted WAL can still be saved through its holder's descriptor.
      unlinkable = Optional.of(atPath);
    }
  }

  /**
   * The baseline for new links. If a checkpoint has changed the main file since it was seen, the
   * wal-index is left out. It would count that checkpoint already, so no later round could explain
   * the change by it.
   */
  private SidecarLinkStore.Baseline firstBaseline(FileFacts seen, OpenSidecars files)
      throws IOException {
    FileStamp stamp = FileStamp.of(seen);
    Optional<WalReader.WalIndex> index = files.index();
    boolean unchanged = lookup.stat(db.main()).map(FileStamp::of).equals(Optional.of(stamp));
    return new SidecarLinkStore.Baseline(stamp, unchanged ? index : Optional.empty());
  }

  private void storeBaseline(
      SidecarLinkStore.LinkPair linkPair, FileFacts main, SidecarLinkStore.Baseline now) {
    baseline = Optional.of(now);
    // On a full disk the stored baseline becomes outdated. The only effect is to prevent a heal.
    BestEffort.run(() -> linkStore.setBaseline(linkPair, main.ownership(), now));
  }
}
