package dev.walguard.domain.upkeep;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.StoredBackup;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists a database's backups, and checks them against their checksums. */
public final class BackupListing {
  private final BackupCatalog backupCatalog;
  private final FileLookup lookup;

  public BackupListing(BackupCatalog backupCatalog, FileLookup lookup) {
    this.backupCatalog = backupCatalog;
    this.lookup = lookup;
  }

  /**
   * Returns them newest first. The options' folder for backups is searched too, in case the side
   * folder is gone.
   */
  public List<StoredBackup> list(
      DatabaseFiles db, RepairOptions options, Progress progress, boolean verify)
      throws Refusal, IOException {
    Set<Path> roots = new LinkedHashSet<>(backupCatalog.roots(db));
    if (options.backupDir().isPresent()) {
      roots.add(backupCatalog.rootIn(db, options.backupDir().get()));
    }
    Set<String> held =
        backupCatalog.storedIndex(db).stream()
            .filter(BackupRecords.Entry::isHeld)
            .map(BackupRecords.Entry::name)
            .collect(Collectors.toSet());
    List<StoredBackup> backups = new ArrayList<>();
    for (Path folder : backupCatalog.listIn(roots)) {
      progress.step("reading the backups", 0, 0);
      Optional<Boolean> whole =
          verify ? Optional.of(backupCatalog.isWhole(folder)) : Optional.empty();
      // Rotation may have removed it meanwhile.
      Optional<FileFacts> facts = lookup.stat(folder);
      if (facts.isPresent()) {
        backups.add(
            0,
            new StoredBackup(
                folder,
                Instant.EPOCH.plusNanos(facts.get().modified()),
                lookup.size(folder.resolve(CopyStore.MAIN)),
                backupCatalog.isDoubtful(folder),
                held.contains(BackupCatalog.nameOf(folder)),
                whole));
      }
    }
    return backups;
  }
}
