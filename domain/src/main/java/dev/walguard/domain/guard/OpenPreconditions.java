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

/** The checks before an open. They create and change nothing. */
public final class OpenPreconditions {
  private final Ports ports;
  private final DescriptorCache descriptorCache;

  public OpenPreconditions(Ports ports, DescriptorCache descriptorCache) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
  }

  void check(DatabaseFiles db, OpenMode openMode) throws Refusal, IOException {

    new HolderSearch(ports, descriptorCache).refuseSplit(db);
    raise(new StrandedSidecars(ports, descriptorCache).find(db));
    checkRights(db, openMode);
  }

  void checkProtection(DatabaseFiles db, OpenMode openMode) throws Refusal {
    if (openMode.writable()) {
      raise(ports.files().whyUnprotected().map(reason -> GuardErrors.unprotected(db, reason)));
    }
  }

  /** What a read-only open checks. */
  public void checkReading(DatabaseFiles db) throws Refusal, IOException {
    check(db, OpenMode.READ);
    new RetiredWalResolver(ports, descriptorCache, db, event -> {}).check(false);
  }

  /**
   * For a WAL that may have been opened just after another was lost. {@code passed} were retired
   * before.
   */
  void recheckHolders(DatabaseFiles db, List<SidecarLinkStore.LinkPair> passed)
      throws Refusal, IOException {
    RetiredWalResolver resolver = new RetiredWalResolver(ports, descriptorCache, db, event -> {});
    List<SidecarLinkStore.LinkPair> since = new ArrayList<>(resolver.retiredLinks());
    new HolderSearch(ports, descriptorCache).refuseSplit(db);
    since.removeAll(passed);
    since.retainAll(resolver.retiredLinks());
    resolver.refuseMissed(since);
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

  private static void raise(Optional<Refusal> refusal) throws Refusal {
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }
}
