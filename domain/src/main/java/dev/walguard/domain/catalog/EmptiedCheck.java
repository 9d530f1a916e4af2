package dev.walguard.domain.catalog;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.BackupRecords.Emptied;
import java.io.IOException;
import java.util.Optional;

/**
 * Looks from outside at whether a database has lost its data, without changing any file. It must
 * not be used during a split, when SQLite must not meet the sidecars at the path.
 */
public final class EmptiedCheck {
  private interface Query<T> {
    T run(IntegrityChecker.Reading liveReader) throws IOException;
  }

  private final EmptiedDatabase emptied;
  private final TableCounter counter;
  private final LiveDatabaseReader liveReader;
  private final FileLookup lookup;
  private final DatabaseFiles db;

  public EmptiedCheck(
      EmptiedDatabase emptied,
      TableCounter counter,
      LiveDatabaseReader liveReader,
      FileLookup lookup,
      DatabaseFiles db) {
    this.emptied = emptied;
    this.counter = counter;
    this.liveReader = liveReader;
    this.lookup = lookup;
    this.db = db;
  }

  public static EmptiedCheck of(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    return new EmptiedCheck(
        EmptiedDatabase.of(ports, db),
        BackupCatalog.of(ports, db).counter(),
        new LiveDatabaseReader(ports, descriptorCache, db),
        ports.lookup(),
        db);
  }

  /** The loss that shows now, or else the one that was recorded. */
  public Optional<Emptied> find(Progress progress) throws IOException {
    return emptied.chooseLoss(detectLoss(progress), progress);
  }

  /** The database's rows; empty if they cannot be read without changing a file. */
  public Optional<RowCounts> rows(Progress progress) throws IOException {
    return hasNoContent()
        ? Optional.of(RowCounts.NONE)
        : queryInPlace(progress, how -> counter.count(db.main(), how, progress));
  }

  private Optional<Emptied> detectLoss(Progress progress) throws IOException {
    // The side folder is read first: an application writes its schema map after its first table.
    Optional<Emptied> lossIfEmpty = emptied.lossIfEmpty();
    if (lossIfEmpty.isEmpty() || hasNoContent()) {
      return lossIfEmpty;
    }
    Optional<RowCounter.Outline> now =
        queryInPlace(progress, how -> counter.outline(db.main(), how));
    if (now.isEmpty()) {
      return Optional.empty();
    }
    return RowCounts.tablesIn(now.get().schema()).isEmpty()
        ? lossIfEmpty
        : emptied.lossIfRecreated(now.get(), () -> rows(progress), progress);
  }

  private boolean hasNoContent() throws IOException {
    return lookup.size(db.main()) == 0
        && lookup.size(db.wal()) == 0
        && lookup.size(db.journal()) == 0;
  }

  private <T> Optional<T> queryInPlace(Progress progress, Query<T> query) throws IOException {
    if (lookup.size(db.main()) == 0) {
      // SQLite would delete the WAL or journal of an empty file.
      return Optional.empty();
    }
    try {
      return liveReader.read(
          progress,
          false,
          (main, live) -> {
            Optional<IntegrityChecker.Reading> how = liveReader.inPlace(live);
            return how.isPresent() ? Optional.of(query.run(how.get())) : Optional.<T>empty();
          });
    } catch (Refusal | EngineFailure unreadable) {
      return Optional.empty();
    }
  }
}
