package dev.walguard.domain.guard;

import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.DatabaseState;
import dev.walguard.ports.fs.DatabaseFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reports and lifts the halt of a database, whether or not this process has it open. */
public final class DatabaseHalts {
  private final GuardRegistry guardRegistry;
  private final GuardRecords guardRecords;

  public DatabaseHalts(GuardRegistry guardRegistry, GuardRecords guardRecords) {
    this.guardRegistry = guardRegistry;
    this.guardRecords = guardRecords;
  }

  /**
   * Returns what {@link GuardRegistry#state} does. A database that is not open is halted if damage
   * was recorded for it, because the next connection would refuse to write.
   */
  public DatabaseState state(Path database) {
    DatabaseFiles db = new DatabaseFiles(database);
    if (!guardRegistry.isOpen(database) && guardRecords.isRecordedAsDamaged(db)) {
      Refusal halt = GuardErrors.corrupt(db);
      return new DatabaseState(Optional.of(halt.kind()), Optional.of(halt.getMessage()), List.of());
    }
    return guardRegistry.state(database);
  }

  /** See {@link GuardRegistry#heal}. */
  public void heal(Path database) throws Refusal {
    guardRegistry.heal(database);
  }
}
