package dev.walguard.domain.catalog;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.BackupRecords.Emptied;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Checks whether a database has been emptied or recreated, without a guarded connection and without
 * changing the database.
 *
 * <p>It must not be used during a split, because SQLite must not open the -wal and -shm that are
 * then at the database's path.
 */
public final class EmptiedCheck {
  /**
   * A loss of data, with what to tell the user about it.
   *
   * @param backup the backup that has the lost data
   */
  public record Warning(Emptied loss, String message, Optional<Path> backup) {}

  private interface Query<T> {
    T run(IntegrityChecker.Reading reading) throws IOException;
  }

  private final EmptiedDatabase emptiedDatabase;
  private final TableCounter tableCounter;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final FileLookup lookup;

  public EmptiedCheck(
      EmptiedDatabase emptiedDatabase,
      TableCounter tableCounter,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      FileLookup lookup) {
    this.emptiedDatabase = emptiedDatabase;
    this.tableCounter = tableCounter;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.lookup = lookup;
  }

  /**
   * Returns the loss that can be seen now or the one that was recorded earlier, as {@link
   * EmptiedDatabase#chooseLoss} decides.
   */
  public Optional<Emptied> find(DatabaseFiles db, Progress progress) throws IOException {
    return emptiedDatabase.chooseLoss(db, detectLoss(db, progress), progress);
  }

  /** Like {@link #find}, but describes the loss too. */
  public Optional<Warning> warning(DatabaseFiles db, Progress progress) throws IOException {
    Optional<Emptied> loss = find(db, progress);
    return loss.isPresent()
        ? Optional.of(
            new Warning(
                loss.get(),
                emptiedDatabase.warning(db, loss.get()),
                emptiedDatabase.backupOf(db, loss.get())))
        : Optional.empty();
  }

  /**
   * Records the loss, and returns whether that changed the record. This is the only method here
   * that writes a file.
   */
  public boolean remember(DatabaseFiles db, Warning warning, Ownership ownership)
      throws IOException {
    return emptiedDatabase.remember(db, warning.loss(), ownership);
  }

  /** Counts the database's rows. Returns empty if they cannot be read without changing a file. */
  public Optional<RowCounts> rows(DatabaseFiles db, Progress progress) throws IOException {
    return hasNoContent(db)
        ? Optional.of(RowCounts.NONE)
        : queryInPlace(db, progress, how -> tableCounter.count(db.main(), how, progress));
  }

  private Optional<Emptied> detectLoss(DatabaseFiles db, Progress progress) throws IOException {
    // Read the side folder before the database. An application writes its schema map after its
    // first table, so in this order a new database is never mistaken for an emptied one.
    Optional<Emptied> lossIfEmpty = emptiedDatabase.lossIfEmpty(db);
    if (lossIfEmpty.isEmpty() || hasNoContent(db)) {
      return lossIfEmpty;
    }
    Optional<RowCounter.Outline> now =
        queryInPlace(db, progress, how -> tableCounter.outline(db.main(), how));
    if (now.isEmpty()) {
      return Optional.empty();
    }
    return RowCounts.tablesIn(now.get().schema()).isEmpty()
        ? lossIfEmpty
        : emptiedDatabase.lossIfRecreated(db, now.get(), () -> rows(db, progress), progress);
  }

  private boolean hasNoContent(DatabaseFiles db) throws IOException {
    return lookup.size(db.main()) == 0
        && lookup.size(db.wal()) == 0
        && lookup.size(db.journal()) == 0;
  }

  private <T> Optional<T> queryInPlace(DatabaseFiles db, Progress progress, Query<T> query)
      throws IOException {
    if (lookup.size(db.main()) == 0) {
      // SQLite would delete the WAL or journal of an empty file.
      return Optional.empty();
    }
    LiveDatabaseReader liveReader = liveDatabaseReaderFactory.create(db);
    try {
      return liveReader.read(
          progress,
          /* raw= */ false,
          (main, live) -> {
            Optional<IntegrityChecker.Reading> how = liveReader.inPlace(live);
            return how.isPresent() ? Optional.of(query.run(how.get())) : Optional.<T>empty();
          });
    } catch (Refusal | EngineFailure unreadable) {
      return Optional.empty();
    }
  }
}
