package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.util.Optional;

/**
 * Keeps what a guard learns about a database in its side folder: the schema, and whether damage was
 * found. No failure here may fail a statement, so each is ignored.
 */
public final class GuardRecords {
  private final Time time;
  private final DamageRecords damageRecords;
  private final SchemaMaps schemaMaps;

  public GuardRecords(Time time, DamageRecords damageRecords, SchemaMaps schemaMaps) {
    this.time = time;
    this.damageRecords = damageRecords;
    this.schemaMaps = schemaMaps;
  }

  boolean isRecordedAsDamaged(DatabaseFiles db) {
    try {
      return damageRecords.exists(db);
    } catch (IOException e) {
      return false;
    }
  }

  /** If this fails, this process stays halted, and the next process finds the damage by itself. */
  void recordDamage(DatabaseFiles db, OpenFile main) {
    BestEffort.run(() -> damageRecords.write(db, main.facts().ownership(), time.now()));
  }

  /** If this fails, the leftover record only makes the next open run one more integrity check. */
  void clearDamage(DatabaseFiles db) {
    BestEffort.run(() -> damageRecords.clear(db));
  }

  /**
   * Stores the schema for a later salvage, unless it is stored already. {@code stored} is the
   * schema that this process stored last, if any.
   */
  void recordSchema(DatabaseFiles db, OpenFile main, Optional<SchemaMap> stored, SchemaMap map) {
    if (!stored.or(() -> schemaMaps.read(db)).equals(Optional.of(map))) {
      BestEffort.run(() -> schemaMaps.write(db, main.facts().ownership(), map));
    }
  }
}
