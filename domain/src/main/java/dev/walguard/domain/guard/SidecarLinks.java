package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.Optional;

/**
 * Maintains hard links to this process's {@code -wal} and {@code -shm} in the folder {@code
 * DB.walguard}, so that their content survives a deletion. With these kept links it stores a
 * baseline: the state of the main file to which the WAL's frames can safely be applied.
 */
public final class SidecarLinks {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    SidecarLinks create(DatabaseFiles db);
  }

  /**
   * When new links are created and synced. A new baseline for existing links is never synced at
   * once.
   */
  enum Timing {
    SYNCED,
    /** At once, but {@link #takeSync} syncs them later. */
    UNSYNCED,
    /** Like {@link #UNSYNCED}, but not while the WAL is empty. */
    WHEN_NEEDED
  }

  private final WalBaseProof.Factory walBaseProofFactory;
  private final SidecarOpener sidecarOpener;
  private final WalInspector walInspector;
  private final FileLookup lookup;
  private final SidecarLinkStore linkStore;
  private final DatabaseFiles db;

  /** Held while the links are synced on another thread, so that no file is open after a close. */
  private final Object syncLock = new Object();

  private volatile Optional<SidecarLinkStore.LinkPair> linkPair = Optional.empty();
  private Optional<SidecarLinkStore.Baseline> baseline = Optional.empty();

  /** Changes whenever any process heals the WAL. Only its equality matters. */
  private String lastHealToken = "";

  private boolean putOff;
  private boolean unsynced;

  public SidecarLinks(
      WalBaseProof.Factory walBaseProofFactory,
      SidecarOpener sidecarOpener,
      WalInspector walInspector,
      FileLookup lookup,
      SidecarLinkStore linkStore,
      DatabaseFiles db) {
    this.walBaseProofFactory = walBaseProofFactory;
    this.sidecarOpener = sidecarOpener;
    this.walInspector = walInspector;
    this.lookup = lookup;
    this.linkStore = linkStore;
    this.db = db;
  }

  /**
   * Creates the links if they are missing, and updates the baseline. The sidecars must have been
   * seen at their paths after {@code main} was read. A failure to link is ignored, because without
   * links the guard still saves a lost WAL before it acknowledges a commit.
   */
  void renew(FileFacts main, FileFacts wal, OpenSidecars sidecars, Timing timing)
      throws IOException {
    FileStamp stamp = FileStamp.of(main);
    boolean linksRemoved = linkPair.isPresent() && wal.links() < 2;
    boolean waiting = timing == Timing.WHEN_NEEDED && linkPair.isEmpty() && wal.size() == 0;
    if (baseline.isPresent()
        && putOff == waiting
        && !linksRemoved
        && (baseline.get().main().equals(stamp) || sidecars.checkpointRunning())) {
      return;
    }
    baseline = Optional.of(new SidecarLinkStore.Baseline(stamp, sidecars.index()));
    putOff = waiting;
    if (putOff) {
      return;
    }
    boolean creates = linkPair.isEmpty() || linksRemoved;
    boolean syncs = creates && timing == Timing.SYNCED;
    SidecarLinkStore store = syncs ? linkStore : linkStore.withoutSyncs();
    BestEffort.run(
        () -> {
          if (creates) {
            linkPair = Optional.empty();
            linkPair =
                Optional.of(
                    store.createLinks(db, main.ownership(), sidecars.walId(), sidecars.shmId()));
            lastHealToken = linkStore.lastHealToken(linkPair.get());
          }
          unsynced |= !syncs;
          // A process that joins existing links keeps their baseline if that is current. After a
          // checkpoint, each process's baseline is equally good, so the stored one is not read.
          if (!creates || !isStored(stamp)) {
            store.setBaseline(linkPair.get(), main.ownership(), baseline.get());
          }
        });
  }

  /** Whether the links still have to be created or synced. */
  boolean hasDeferredWork() {
    return putOff || unsynced;
  }

  /** Returns the sync that is due, for the caller to run without holding up commits. */
  BestEffort.Cleanup takeSync() {
    Optional<SidecarLinkStore.LinkPair> links = linkPair.filter(unused -> unsynced);
    unsynced = false;
    return () -> {
      synchronized (syncLock) {
        if (links.isPresent() && links.equals(linkPair)) {
          linkStore.sync(links.get());
        }
      }
    };
  }

  /**
   * Returns the main file's current state if the lost WAL's frames can still be applied to it, and
   * makes that state the baseline.
   *
   * @param knownNotOverwritten whether a copy over the main file would have been noticed, and none
   *     was
   */
  Optional<SidecarLinkStore.Baseline> proveBaseline(
      OpenFile main, OpenSidecars sidecars, boolean knownNotOverwritten) throws IOException {
    FileFacts facts = main.facts();
    Optional<SidecarLinkStore.Baseline> byAnyProcess =
        linkPair
            .flatMap(linkStore::baseline)
            .filter(found -> found.main().equals(FileStamp.of(facts)));
    Optional<SidecarLinkStore.Baseline> proven =
        walBaseProofFactory
            .create(db, main, sidecars)
            .prove(byAnyProcess.or(() -> baseline), knownNotOverwritten);
    baseline = proven.or(() -> baseline);
    return proven;
  }

  /** The links, if they are still there. */
  Optional<SidecarLinkStore.LinkPair> existingLinks() throws IOException {
    return linkPair.isPresent() && linkStore.list(db).contains(linkPair.get())
        ? linkPair
        : Optional.empty();
  }

  /** Whether the side folder has links to other sidecars than these. */
  boolean existForOtherThan(OpenSidecars sidecars) throws IOException {
    return linkStore.list(db).stream()
        .anyMatch(
            kept -> !kept.wal().equals(sidecars.walId()) || !kept.shm().equals(sidecars.shmId()));
  }

  /**
   * Whether any process has linked the deleted sidecars back to their paths (a heal) since the
   * links were made or {@link #noteHeal} was last called.
   */
  boolean wasHealedSinceNoted() {
    return linkPair
        .filter(links -> !linkStore.lastHealToken(links).equals(lastHealToken))
        .isPresent();
  }

  void noteHeal() {
    lastHealToken = linkPair.map(linkStore::lastHealToken).orElse("");
  }

  /**
   * Called after SQLite has closed the WAL. It removes the links if the WAL was checkpointed and
   * deleted, or if it was left intact at its path and nobody uses it.
   */
  void release(OpenFile main) throws IOException {
    if (baseline.isEmpty()) {
      return;
    }
    SidecarLinkStore.Baseline before = baseline.get();
    Optional<SidecarLinkStore.LinkPair> links = existingLinks();
    synchronized (syncLock) {
      linkPair = Optional.empty();
    }
    baseline = Optional.empty();
    putOff = false;
    if (links.isPresent()
        && (isLeftAtPath(links.get(), before)
            || (!lookup.pathRefersTo(db.wal(), links.get().wal())
                && isCheckpointed(links.get(), main, before.main())))) {
      linkStore.remove(links.get());
    }
  }

  /**
   * Whether the WAL stayed at its path only because another connection's lock prevented the last
   * checkpoint. The links must then be removed: a connection in exclusive locking mode may next
   * checkpoint and delete the WAL without recording that in the {@code -shm}, and the links would
   * look exactly like those of a lost WAL. After a checkpoint that failed, as on a full disk, the
   * links stay.
   */
  private boolean isLeftAtPath(SidecarLinkStore.LinkPair links, SidecarLinkStore.Baseline before)
      throws IOException {
    if (links.shm().isEmpty() || !lookup.pathRefersTo(db.wal(), links.wal())) {
      return false;
    }
    try (OpenSidecars files = sidecarOpener.ofLinks(links)) {
      // Building a wal-index from a WAL counts all its frames in SQLite's nBackfillAttempted.
      long attemptedBefore = before.index().map(WalReader.WalIndex::attempted).orElse(0L);
      return !files.isIndexInUse()
          && files
              .index()
              .filter(
                  index ->
                      index.attempted() == index.backfilled()
                          || index.attempted() == attemptedBefore)
              .isPresent();
    }
  }

  /**
   * Removes the links unconditionally, because the WAL must not be linked back or replayed from
   * them. One example is files that were moved away together, and are a complete database in their
   * new place.
   */
  void abandon() throws IOException {
    if (linkPair.isPresent()) {
      linkStore.remove(linkPair.get());
    }
    linkPair = Optional.empty();
  }

  /**
   * Whether the deleted WAL's commits have reached the main file. The WAL was at its path a moment
   * ago, when SQLite closed it. If the main file has been written since, a connection in exclusive
   * locking mode has taken the WAL over and checkpointed it.
   */
  private boolean isCheckpointed(SidecarLinkStore.LinkPair links, OpenFile main, FileStamp before)
      throws IOException {
    try (OpenSidecars files = sidecarOpener.ofLinks(links)) {
      if (walInspector.isCheckpointed(files, main)) {
        return true;
      }
      FileFacts now = main.facts();
      return now.modified() > before.modified()
          && now.modified() >= files.wal().facts().modified()
          && wasWrittenWithoutItsIndex(files);
    }
  }

  /**
   * Whether the {@code -shm} fails to describe the WAL. A connection in exclusive locking mode
   * causes that: it keeps its wal-index in memory, and leaves the {@code -shm} for the next program
   * to reuse.
   */
  private boolean wasWrittenWithoutItsIndex(OpenSidecars files) throws IOException {
    WalReader.Log log = files.log();
    return files
        .index()
        .filter(index -> index.salts() == log.salts() && index.frames() >= log.committed().size())
        .isEmpty();
  }

  private boolean isStored(FileStamp main) {
    return linkPair
        .flatMap(linkStore::baseline)
        .filter(stored -> stored.main().equals(main))
        .isPresent();
  }
}
