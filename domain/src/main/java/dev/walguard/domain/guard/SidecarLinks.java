package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.Optional;

/**
 * The kept links of the generation that this process holds, and the baseline that goes with them.
 */
final class SidecarLinks {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private Optional<SidecarLinkStore.LinkPair> linkPair = Optional.empty();
  private Optional<SidecarLinkStore.Baseline> baseline = Optional.empty();
  private String lastHeal = "";

  SidecarLinks(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
  }

  /**
   * For a generation that was at its paths after {@code main} was looked at. Without links the
   * guard still captures before it acknowledges, so failing to make them fails nothing.
   */
  void renew(FileFacts main, FileFacts wal, OpenSidecars sidecars) throws IOException {
    FileStamp stamp = FileStamp.of(main);
    boolean linksRemoved = linkPair.isPresent() && wal.links() < 2;
    if (baseline.isPresent()
        && !linksRemoved
        && (baseline.get().main().equals(stamp) || sidecars.checkpointRunning())) {
      return;
    }
    baseline = Optional.of(new SidecarLinkStore.Baseline(stamp, sidecars.index()));
    BestEffort.run(
        () -> {
          if (linkPair.isEmpty() || linksRemoved) {
            linkPair = Optional.empty();
            linkPair =
                Optional.of(
                    ports.links().keep(db, main.ownership(), sidecars.walId(), sidecars.shmId()));
            lastHeal = ports.links().lastHeal(linkPair.get());
          }
          storeBaseline(baseline.get(), main.ownership());
        });
  }

  /** For a retired generation: the main file as it is now, if its frames still belong on it. */
  Optional<SidecarLinkStore.Baseline> prove(
      OpenFile main, OpenSidecars sidecars, boolean knownNotOverwritten) throws IOException {
    FileFacts facts = main.facts();
    Optional<SidecarLinkStore.Baseline> byAnyProcess =
        linkPair
            .flatMap(ports.links()::baseline)
            .filter(found -> found.main().equals(FileStamp.of(facts)));
    Optional<SidecarLinkStore.Baseline> proven =
        new WalBaseProof(ports, db, main, sidecars)
            .prove(byAnyProcess.or(() -> baseline), knownNotOverwritten);
    baseline = proven.or(() -> baseline);
    return proven;
  }

  /** The links, if they are still there. */
  Optional<SidecarLinkStore.LinkPair> present() throws IOException {
    return linkPair.isPresent() && ports.links().list(db).contains(linkPair.get())
        ? linkPair
        : Optional.empty();
  }

  /** Whether any process has healed the generation since this one last took note. */
  boolean wasHealedSinceNoted() {
    return linkPair.filter(links -> !ports.links().lastHeal(links).equals(lastHeal)).isPresent();
  }

  void noteHeal() {
    lastHeal = linkPair.map(ports.links()::lastHeal).orElse("");
  }

  /**
   * Once SQLite has let go of the WAL: the links go if it was checkpointed and deleted, or if it
   * was left whole at its path with no user.
   */
  void release(OpenFile main) throws IOException {
    if (baseline.isEmpty()) {
      return;
    }
    SidecarLinkStore.Baseline before = baseline.get();
    Optional<SidecarLinkStore.LinkPair> links = present();
    linkPair = Optional.empty();
    baseline = Optional.empty();
    if (links.isPresent()
        && (isLeftAtPath(links.get(), before)
            || (!ports.lookup().names(db.wal(), links.get().wal())
                && isCheckpointed(links.get(), main, before.main())))) {
      ports.links().remove(links.get());
    }
  }

  /**
   * Whether the WAL stayed at its path only because another connection's lock prevented the last
   * checkpoint. A connection in exclusive locking mode may checkpoint and delete it next, without
   * recording that in the {@code -shm}, and links that stayed would then look exactly like a lost
   * WAL. After a checkpoint that failed, as on a full disk, the links stay.
   */
  private boolean isLeftAtPath(SidecarLinkStore.LinkPair links, SidecarLinkStore.Baseline before)
      throws IOException {
    if (links.shm().isEmpty() || !ports.lookup().names(db.wal(), links.wal())) {
      return false;
    }
    try (OpenSidecars files = OpenSidecars.ofLinks(ports, descriptorCache, links)) {
      // Building a wal-index from a WAL counts all its frames as attempted.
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

  /** For files that were moved away together, and are a whole database where they are now. */
  void abandon() throws IOException {
    if (linkPair.isPresent()) {
      ports.links().remove(linkPair.get());
    }
    linkPair = Optional.empty();
  }

  /**
   * The WAL was at its path a moment ago, as SQLite let go of it. If the main file has been written
   * since, a connection in exclusive locking mode has taken the WAL over and checkpointed it.
   */
  private boolean isCheckpointed(SidecarLinkStore.LinkPair links, OpenFile main, FileStamp before)
      throws IOException {
    try (OpenSidecars files = OpenSidecars.ofLinks(ports, descriptorCache, links)) {
      if (CheckpointEvidence.isCheckpointed(ports, files, main)) {
        return true;
      }
      FileFacts now = main.facts();
      return now.modified() > before.modified()
          && now.modified() >= files.wal().facts().modified()
          && wasWrittenWithoutItsIndex(files);
    }
  }

  /**
   * A connection in exclusive locking mode keeps its wal-index in memory, and leaves the {@code
   * -shm} to the next program.
   */
  private boolean wasWrittenWithoutItsIndex(OpenSidecars files) throws IOException {
    WalReader.Log log = ports.frames().read(files.wal());
    return files
        .index()
        .filter(index -> index.salts() == log.salts() && index.frames() >= log.committed().size())
        .isEmpty();
  }

  private void storeBaseline(SidecarLinkStore.Baseline now, Ownership ownership)
      throws IOException {
    if (linkPair.isPresent()
        && !ports
            .links()
            .baseline(linkPair.get())
            .map(SidecarLinkStore.Baseline::main)
            .equals(Optional.of(now.main()))) {
      ports.links().setBaseline(linkPair.get(), ownership, now);
    }
  }
}
