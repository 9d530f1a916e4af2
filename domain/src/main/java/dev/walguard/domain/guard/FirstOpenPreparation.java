package dev.walguard.domain.guard;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.HealedWalResolver;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;

/**
 * Saves the sidecars that SQLite would destroy, or that would damage the main file, before this
 * process first opens a database for writing.
 */
public final class FirstOpenPreparation {
  private final CaptureLocator captureLocator;
  private final HolderSearch holderSearch;
  private final Permissions permissions;
  private final StrandedSidecars strandedSidecars;
  private final SidecarsAtPath sidecarsAtPath;
  private final HealedWalResolver healedWalResolver;
  private final FileLookup lookup;

  public FirstOpenPreparation(
      CaptureLocator captureLocator,
      HolderSearch holderSearch,
      Permissions permissions,
      StrandedSidecars strandedSidecars,
      SidecarsAtPath sidecarsAtPath,
      HealedWalResolver healedWalResolver,
      FileLookup lookup) {
    this.captureLocator = captureLocator;
    this.holderSearch = holderSearch;
    this.permissions = permissions;
    this.strandedSidecars = strandedSidecars;
    this.sidecarsAtPath = sidecarsAtPath;
    this.healedWalResolver = healedWalResolver;
    this.lookup = lookup;
  }

  void run(DatabaseFiles database, OpenMode openMode, EventSink events)
      throws Refusal, IOException {
    captureLocator.removeExpiredIfDue();
    if (lookup.size(database.wal()) == 0 && lookup.size(database.journal()) == 0) {
      return;
    }
    DatabaseFiles db = captureLocator.withHomeAsWorkDir(database);
    if (!permissions.obstacles(db, openMode.journalOnDisk()).isEmpty()) {
      return;
    }
    if (lookup.size(db.main()) > 0) {
      healedWalResolver.resolveUnusedWal(db, events);
    } else if (strandedSidecars.find(db).isPresent()) {
      // A program may reset its database by deleting only the main file. It must still be able to
      // start, so the leftover sidecars are saved and removed instead of refusing the open.
      holderSearch.refuseSplit(db);
      sidecarsAtPath.saveAndRemove(db, events);
    }
  }
}
