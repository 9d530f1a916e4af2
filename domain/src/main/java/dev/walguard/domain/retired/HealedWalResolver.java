package dev.walguard.domain.retired;

import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.ExclusiveLock;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.WalBaseProof;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.Optional;

/**
 * Deals with a healed WAL (one that was deleted and linked back) after its last holder has died.
 * The user believes that this WAL is gone, and may copy a backup over the main file.
 */
public final class HealedWalResolver {
  private final SidecarOpener sidecarOpener;
  private final SidecarsAtPath sidecarsAtPath;
  private final DescriptorLeases descriptorLeases;
  private final WalCheckpoint.Factory walCheckpointFactory;
  private final WalBaseProof.Factory walBaseProofFactory;
  private final FileLookup lookup;
  private final SidecarLinkStore linkStore;

  public HealedWalResolver(
      SidecarOpener sidecarOpener,
      SidecarsAtPath sidecarsAtPath,
      DescriptorLeases descriptorLeases,
      WalCheckpoint.Factory walCheckpointFactory,
      WalBaseProof.Factory walBaseProofFactory,
      FileLookup lookup,
      SidecarLinkStore linkStore) {
    this.sidecarOpener = sidecarOpener;
    this.sidecarsAtPath = sidecarsAtPath;
    this.descriptorLeases = descriptorLeases;
    this.walCheckpointFactory = walCheckpointFactory;
    this.walBaseProofFactory = walBaseProofFactory;
    this.lookup = lookup;
    this.linkStore = linkStore;
  }

  /**
   * Before an open, deals with a WAL at the path that no connection uses. It is saved if it is a
   * healed WAL that no longer fits, or if it has commits behind damage.
   */
  public void resolveUnusedWal(DatabaseFiles db, EventSink events) throws IOException {
    if (lookup.size(db.wal()) > 0 && !sidecarOpener.inUse(db.shm())) {
      resolveHealedWal(db, events, /* checkpoint= */ false);
      sidecarsAtPath.saveCommitsBehindDamage(db, events);
    }
  }

  /**
   * Resolves the healed WAL, if there is one and its last holder has died. If a backup has been
   * copied over the main file, the WAL is saved and removed. Otherwise it is checkpointed if {@code
   * checkpoint} is set.
   *
   * @return whether a healed WAL is still at the path
   */
  public boolean resolveHealedWal(DatabaseFiles db, EventSink events, boolean checkpoint)
      throws IOException {
    Optional<FileId> wal = lookup.identity(db.wal());
    Optional<SidecarLinkStore.LinkPair> healed =
        linkStore.list(db).stream()
            .filter(
                links ->
                    wal.equals(Optional.of(links.wal()))
                        && !linkStore.lastHealToken(links).isEmpty())
            .findFirst();
    if (healed.isEmpty() || lookup.stat(db.main()).isEmpty()) {
      return false;
    }
    if (sidecarOpener.inUse(healed.get().shmLink())) {
      return true;
    }
    try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ true)) {
      if (!main.file().tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE)) {
        return true;
      }
      try {
        return lookup.pathRefersTo(db.wal(), healed.get().wal())
            && resolve(db, events, healed.get(), main.file(), checkpoint);
      } finally {
        ExclusiveLock.release(main.file());
      }
    }
  }

  private boolean resolve(
      DatabaseFiles db,
      EventSink events,
      SidecarLinkStore.LinkPair links,
      OpenFile main,
      boolean checkpoint)
      throws IOException {
    try (WalCheckpoint writer = walCheckpointFactory.create(db, main)) {
      boolean belongs = belongsOn(db, main, links);
      if (belongs && !checkpoint) {
        return true;
      }
      sidecarsAtPath.saveCommitsBehindDamage(db, events);
      if (belongs && writer.run()) {
        events.announce(
            Event.Type.REPLAYED,
            "The program that used %s has died. Its commits were written to the database, and its WAL was removed."
                .formatted(db.main()),
            Optional.of(db.main()));
      } else {
        sidecarsAtPath.saveAndRemoveWal(db, events);
      }
    }
    linkStore.remove(links);
    return false;
  }

  private boolean belongsOn(DatabaseFiles db, OpenFile main, SidecarLinkStore.LinkPair links)
      throws IOException {
    FileStamp now = FileStamp.of(main.facts());
    Optional<FileStamp> recorded = linkStore.baseline(links).map(SidecarLinkStore.Baseline::main);
    try (OpenSidecars files = sidecarOpener.ofLinks(links)) {
      return recorded.equals(Optional.of(now))
          || (now.size() > 0
              && recorded.filter(recordedStamp -> recordedStamp.inode() != now.inode()).isEmpty()
              && !walBaseProofFactory.create(db, main, files).isContradicted());
    }
  }
}
