package dev.walguard.domain.catalog;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.BackupRecords;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Publishes a warning when a guarded connection opens a database that once had tables and now has
 * none. A failure of this check never fails the open.
 */
public final class EmptiedDatabaseWarning {
  private final EventPublisher eventPublisher;
  private final EmptiedDatabase emptiedDatabase;
  private final FileLookup lookup;

  public EmptiedDatabaseWarning(
      EventPublisher eventPublisher, EmptiedDatabase emptiedDatabase, FileLookup lookup) {
    this.eventPublisher = eventPublisher;
    this.emptiedDatabase = emptiedDatabase;
    this.lookup = lookup;
  }

  /**
   * Warns of the loss and records it, if the database has been emptied. This must run before the
   * connection replaces the schema map, which shows what tables the database had.
   *
   * @param writable whether the connection may record the loss in the side folder
   * @param onlyConnection whether this is the process's only connection to the database. Further
   *     connections do not repeat a recorded warning, so that a pool warns once.
   */
  public void check(
      DatabaseFiles db,
      ConnectionProbe connection,
      boolean writable,
      boolean onlyConnection,
      Consumer<Event> listener) {
    BestEffort.run(
        () -> {
          Optional<BackupRecords.Emptied> noticed =
              connection.hasNoTables() ? emptiedDatabase.lossIfEmpty(db) : Optional.empty();
          // Check again, because another process may have created the first tables and the schema
          // map since the first check.
          if (noticed.isEmpty() || !connection.hasNoTables()) {
            return;
          }
          BackupRecords.Emptied loss =
              emptiedDatabase.chooseLoss(db, noticed, Progress.NONE).orElseThrow();
          if (onlyConnection || !emptiedDatabase.recorded(db).equals(Optional.of(loss))) {
            eventPublisher
                .sinkFor(db.main(), List.of(listener))
                .announce(
                    Event.Type.EMPTIED,
                    emptiedDatabase.warning(db, loss),
                    emptiedDatabase.backupOf(db, loss));
          }
          Optional<FileFacts> main = lookup.stat(db.main());
          if (writable && main.isPresent()) {
            emptiedDatabase.remember(db, loss, main.get().ownership());
          }
        });
  }
}
