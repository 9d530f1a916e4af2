package dev.walguard.domain.generation;

import dev.walguard.ports.Alarms;
import dev.walguard.ports.DatabaseFiles;
import java.util.Optional;

/**
 * The time after a look in which nothing has happened to the files, so that another would see the
 * same.
 */
final class Lull implements AutoCloseable {
  private final Alarms alarms;
  private final DatabaseFiles db;
  private Optional<Alarms.Alarm> alarm = Optional.empty();
  private boolean asked;
  private boolean calm;

  Lull(Alarms alarms, DatabaseFiles db) {
    this.alarms = alarms;
    this.db = db;
  }

  /** Before a look, which will see whatever has rung the alarm so far. */
  void end() {
    calm = false;
    rang();
  }

  /**
   * After a look that left nothing to follow up. An alarm that is new has not covered that look.
   */
  void begin() {
    calm = alarm.isPresent();
  }

  /** The alarm is set when it is first wanted, which for most databases is never. */
  boolean lasts() {
    if (!asked) {
      asked = true;
      alarm = alarms.set(db);
    }
    calm = calm && !rang();
    return calm;
  }

  /** It can be used again, for other sidecars. */
  @Override
  public void close() {
    alarm.ifPresent(Alarms.Alarm::close);
    alarm = Optional.empty();
    asked = false;
    calm = false;
  }

  private boolean rang() {
    return alarm.filter(Alarms.Alarm::rang).isPresent();
  }
}
