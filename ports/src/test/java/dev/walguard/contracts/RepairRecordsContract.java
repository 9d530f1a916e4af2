package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link RepairRecords}. */
public interface RepairRecordsContract extends Contract {
  @Test
  default void theLockIsAlwaysTheSameFileAndTheRecordsCanBeSetAndCleared() throws IOException {
    RepairRecords records = port(RepairRecords.class);
    assertThat(id(records.lockFile(db(), owner()))).isEqualTo(id(records.lockFile(db(), owner())));
    for (boolean set : new boolean[] {false, true, false}) {
      Optional<RepairRecords.Attempts> attempts =
          Optional.of(new RepairRecords.Attempts("print", 2)).filter(unused -> set);
      Optional<RepairRecords.UndoPoint> copy =
          Optional.of(
                  new RepairRecords.UndoPoint(
                      db().sideFolder().resolve("forensic/x"),
                      Optional.of(ground().folder().resolve("elsewhere"))))
              .filter(unused -> set);
      records.setAttempts(db(), owner(), attempts);
      records.setUndoPoint(db(), owner(), copy);
      assertThat(records.attempts(db())).isEqualTo(attempts);
      assertThat(records.undoPoint(db())).isEqualTo(copy);
    }
  }
}
