package dev.walguard.domain.guard;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks that a database is safe to open: no process holds a deleted WAL, no WAL or journal lacks
 * its main file, and the permissions suffice. The checks create and change nothing.
 */
public final class OpenPreconditions {
  private final Ports ports;
  private final DescriptorCache descriptorCache;

  public OpenPreconditions(Ports ports, DescriptorCache descriptorCache) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
  }

  void check(DatabaseFiles db, OpenMode openMode) throws Refusal, IOException {

    new HolderSearch(ports, descriptorCache).refuseSplit(db);
    throwIfPresent(new StrandedSidecars(ports, descriptorCache).find(db));
    checkRights(db, openMode);
  }

  void checkPlatformSupport(DatabaseFiles db, OpenMode openMode) throws Refusal {
    if (openMode.writable()) {
      throwIfPresent(
          ports.files().whyUnprotected().map(reason -> GuardErrors.unprotected(db, reason)));
    }
  }

  /** Runs the checks of a read-only open. */
  public void checkReading(DatabaseFiles db) throws Refusal, IOException {
    check(db, OpenMode.READ);
    new RetiredWalResolver(ports, descriptorCache, db, event -> {}).check(false);
  }

  /**
   * Checks the holders again after SQLite has opened a WAL, in case another WAL was lost just
   * before.
   *
   * @param alreadyRetired the kept links that were retired before the open, which are ignored
   */
  void recheckHolders(DatabaseFiles db, List<SidecarLinkStore.LinkPair> alreadyRetired)
      throws Refusal, IOException {
    RetiredWalResolver resolver = new RetiredWalResolver(ports, descriptorCache, db, event -> {});
    List<SidecarLinkStore.LinkPair> newlyRetired = new ArrayList<>(resolver.retiredLinks());
    new HolderSearch(ports, descriptorCache).refuseSplit(db);
    newlyRetired.removeAll(alreadyRetired);
    newlyRetired.retainAll(resolver.retiredLinks());
    resolver.refuseMissed(newlyRetired);
  }

  void checkRights(DatabaseFiles db, OpenMode openMode) throws Refusal, IOException {
    Optional<Permissions.Obstacle> obstacle =
        openMode.writable()
            ? Permissions.combined(ports, db, openMode.journalOnDisk())
            : Optional.empty();
    if (obstacle.isPresent()) {
      throw GuardErrors.unwritable(obstacle.get().message());
    }
  }

  private static void throwIfPresent(Optional<Refusal> refusal) throws Refusal {
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }
}
