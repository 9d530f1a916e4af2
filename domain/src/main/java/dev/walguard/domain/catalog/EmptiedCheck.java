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
 * Checks whether a database has been emptied or recreated, without a guarded connection and without
 * changing any file.
 *
 * <p>It must not be used during a split, because SQLite must not open the -wal and -shm that are
 * then at the database's path.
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

  /**
   * Returns the loss that can be seen now or the one that was recorded earlier, as {@link
   * EmptiedDatabase#chooseLoss} decides.
   */
  public Optional<Emptied> find(Progress progress) throws IOException {
    return emptied.chooseLoss(detectLoss(progress), progress);
  }

  /** Counts the database's rows. Returns empty if they cannot be read without changing a file. */
  public Optional<RowCounts> rows(Progress progress) throws IOException {
    return hasNoContent()
        ? Optional.of(RowCounts.NONE)
        : queryInPlace(progress, how -> counter.count(db.main(), how, progress));
  }

  private Optional<Emptied> detectLoss(Progress progress) throws IOException {
    // Read the side folder before the database. An application writes its schema map after its
    // first table, so in this order a new database is never mistaken for an emptied one.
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
