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
  private final EmptiedDatabase emptied;
  private final FileLookup lookup;
  private final EventPublisher events;
  private final DatabaseFiles db;

  public EmptiedDatabaseWarning(
      EmptiedDatabase emptied, FileLookup lookup, EventPublisher events, DatabaseFiles db) {
    this.emptied = emptied;
    this.lookup = lookup;
    this.events = events;
    this.db = db;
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
      ConnectionProbe connection,
      boolean writable,
      boolean onlyConnection,
      Consumer<Event> listener) {
    BestEffort.run(
        () -> {
          Optional<BackupRecords.Emptied> noticed =
              connection.hasNoTables() ? emptied.lossIfEmpty() : Optional.empty();
          // Check again, because another process may have created the first tables and the schema
          // map since the first check.
          if (noticed.isEmpty() || !connection.hasNoTables()) {
            return;
          }
          BackupRecords.Emptied loss = emptied.chooseLoss(noticed, Progress.NONE).orElseThrow();
          if (onlyConnection || !emptied.recorded().equals(Optional.of(loss))) {
            events.publish(
                events.of(
                    Event.Type.EMPTIED, db.main(), emptied.warning(loss), emptied.backupOf(loss)),
                List.of(listener));
          }
          Optional<FileFacts> main = lookup.stat(db.main());
          if (writable && main.isPresent()) {
            emptied.remember(loss, main.get().ownership());
          }
        });
  }
}
