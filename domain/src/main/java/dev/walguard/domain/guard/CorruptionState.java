package dev.walguard.domain.guard;

import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import java.util.Optional;

/**
 * Whether a guarded database is halted because damage was found in it. {@link DatabaseGuard}
 * changes it under its monitor.
 */
final class CorruptionState {
  private final GuardRecords guardRecords;
  private final DatabaseFiles db;
  private final EventSink events;
  private volatile boolean corrupt;

  CorruptionState(GuardRecords guardRecords, DatabaseFiles db, EventSink events) {
    this.guardRecords = guardRecords;
    this.db = db;
    this.events = events;
  }

  boolean isCorrupt() {
    return corrupt;
  }

  Optional<Refusal> refusal() {
    return corrupt ? Optional.of(GuardErrors.corrupt(db)) : Optional.empty();
  }

  /**
   * Halts the database. If {@code writable} is set, it also records the damage for the next
   * process.
   */
  void markCorrupt(OpenFile main, boolean writable) {
    corrupt = true;
    events.announce(Event.Type.HALTED, GuardErrors.corrupt(db));
    if (writable) {
      guardRecords.recordDamage(db, main);
    }
  }

  void markSound() {
    corrupt = false;
    events.announce(
        Event.Type.RESUMED,
        db.main() + " is sound again, so writes are accepted.",
        Optional.empty());
    guardRecords.clearDamage(db);
  }
}
