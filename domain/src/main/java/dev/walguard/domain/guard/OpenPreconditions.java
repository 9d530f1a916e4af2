package dev.walguard.domain.guard;

import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks that a database is safe to open: no process holds a deleted WAL, no WAL or journal lacks
 * its main file, and the permissions suffice. The checks change no file, but a database that is
 * open already may be healed.
 */
public final class OpenPreconditions {
  private final HolderSearch holderSearch;
  private final StrandedSidecars strandedSidecars;
  private final RetiredWalResolver retiredWalResolver;
  private final Permissions permissions;
  private final GuardRegistry guardRegistry;
  private final FileLookup lookup;
  private final OpenFiles openFiles;

  public OpenPreconditions(
      HolderSearch holderSearch,
      StrandedSidecars strandedSidecars,
      RetiredWalResolver retiredWalResolver,
      Permissions permissions,
      GuardRegistry guardRegistry,
      FileLookup lookup,
      OpenFiles openFiles) {
    this.holderSearch = holderSearch;
    this.strandedSidecars = strandedSidecars;
    this.retiredWalResolver = retiredWalResolver;
    this.permissions = permissions;
    this.guardRegistry = guardRegistry;
    this.lookup = lookup;
    this.openFiles = openFiles;
  }

  /**
   * Throws the refusal that {@link ConnectionRegistrar#register} would throw, without registering a
   * connection, replaying a WAL or publishing that refusal.
   */
  public void check(Path path, OpenMode openMode) throws Refusal {
    try {
      DatabaseFiles db = new DatabaseFiles(lookup.resolve(path));
      if (checkAndFindGuard(db, openMode).isEmpty()) {
        retiredWalResolver.check(db, openMode.writable());
      }
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(path, e);
    }
  }

  /**
   * Runs the checks before an open, and returns the database's guard if it has one. The search for
   * holders is skipped while that guard holds an intact WAL, because no other generation can then
   * be the retired one.
   */
  Optional<DatabaseGuard> checkAndFindGuard(DatabaseFiles db, OpenMode openMode)
      throws Refusal, IOException {
    try {
      return checkForNewConnection(db, openMode);
    } finally {
      closeUnusedDescriptors();
    }
  }

  /**
   * Does the same as {@link #checkAndFindGuard}, but may leave a descriptor on the main file open
   * for the guard. The caller must call {@link #closeUnusedDescriptors} if no connection follows.
   */
  Optional<DatabaseGuard> checkForNewConnection(DatabaseFiles db, OpenMode openMode)
      throws Refusal, IOException {
    checkPlatformSupport(db, openMode);
    Optional<DatabaseGuard> known = findGuard(db);
    if (known.isEmpty()) {
      holderSearch.refuseSplitAndKeepDescriptor(db);
      checkFilesAtPath(db, openMode);
      return known;
    }
    DatabaseGuard guard = known.get();
    guard.checkFilesIfNeeded();
    Optional<Refusal> halt = guard.halt(openMode.heals());
    guard.publishEvents(guardRegistry.processListener());
    if (halt.isPresent()) {
      throw halt.get();
    }
    if (!sharesSidecars(db, guard.files())) {
      throw GuardErrors.secondName(db, guard.files());
    }
    if (guard.lacksWal()) {
      holderSearch.refuseSplit(db);
    }
    if (openMode.writable() && !guard.rightsAreChecked()) {
      checkRights(db, openMode);
      guard.markRightsChecked();
    }
    return known;
  }

  /**
   * Closes the descriptor that {@link #checkForNewConnection} has left open. If the background
   * sweep closed it later, the application could be opening the file just then, and would lose its
   * locks.
   */
  void closeUnusedDescriptors() {
    holderSearch.closeUnusedDescriptors();
  }

  /** Runs the checks of a read-only open. */
  public void checkReading(DatabaseFiles db) throws Refusal, IOException {
    holderSearch.refuseSplit(db);
    checkFilesAtPath(db, OpenMode.READ);
    retiredWalResolver.check(db, /* writable= */ false);
  }

  void checkPlatformSupport(DatabaseFiles db, OpenMode openMode) throws Refusal {
    if (openMode.writable()) {
      throwIfPresent(openFiles.whyUnprotected().map(reason -> GuardErrors.unprotected(db, reason)));
    }
  }

  /**
   * Checks the holders again after SQLite has opened a WAL, in case another WAL was lost just
   * before.
   *
   * @param alreadyRetired the kept links that were retired before the open, which are ignored
   */
  void recheckHolders(DatabaseFiles db, List<SidecarLinkStore.LinkPair> alreadyRetired)
      throws Refusal, IOException {

    List<SidecarLinkStore.LinkPair> newlyRetired =
        new ArrayList<>(retiredWalResolver.retiredLinks(db));
    holderSearch.refuseSplit(db);
    newlyRetired.removeAll(alreadyRetired);
    newlyRetired.retainAll(retiredWalResolver.retiredLinks(db));
    retiredWalResolver.refuseMissed(db, newlyRetired);
  }

  private void checkFilesAtPath(DatabaseFiles db, OpenMode openMode) throws Refusal, IOException {
    throwIfPresent(strandedSidecars.find(db));
    checkRights(db, openMode);
  }

  private void checkRights(DatabaseFiles db, OpenMode openMode) throws Refusal, IOException {
    Optional<Permissions.Obstacle> obstacle =
        openMode.writable() ? permissions.combined(db, openMode.journalOnDisk()) : Optional.empty();
    if (obstacle.isPresent()) {
      throw GuardErrors.unwritable(obstacle.get().message());
    }
  }

  private static void throwIfPresent(Optional<Refusal> refusal) throws Refusal {
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }

  /**
   * Whether two paths to one main file lead to the same sidecars. That is so for a bind mount, but
   * not for a hard link.
   */
  private boolean sharesSidecars(DatabaseFiles one, DatabaseFiles other) throws IOException {
    return one.equals(other)
        || (one.name().equals(other.name())
            && lookup.identity(one.folder()).equals(lookup.identity(other.folder())));
  }

  private Optional<DatabaseGuard> findGuard(DatabaseFiles db) throws IOException {
    Optional<DatabaseGuard> byPath = guardRegistry.findByPath(db);
    return byPath.isPresent()
        ? byPath
        : lookup.identity(db.main()).flatMap(guardRegistry::findByFile);
  }
}
