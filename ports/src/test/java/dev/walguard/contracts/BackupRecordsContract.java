package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.store.BackupRecords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link BackupRecords}. */
public interface BackupRecordsContract extends Contract {
  @Test
  default void theIndexOfBackupsComesBackWhole() throws IOException {
    BackupRecords records = port(BackupRecords.class);
    assertThat(records.index(db())).isEmpty();
    List<BackupRecords.Entry> entries = new ArrayList<>();
    for (BackupRecords.Hold hold : BackupRecords.Hold.values()) {
      entries.add(
          new BackupRecords.Entry("a", Optional.of(Map.of("t \"é", 1L << 40)), hold, 3, "why"));
      entries.add(new BackupRecords.Entry("b", Optional.empty(), hold, 0, ""));
    }

    records.setIndex(db(), owner(), entries);

    assertThat(records.index(db())).isEqualTo(entries);
  }

  @Test
  default void theRecordOfAWipeStaysUntilItIsRemoved() throws IOException {
    BackupRecords records = port(BackupRecords.class);
    var emptied = new BackupRecords.Emptied(NOON, List.of("notes"), Optional.of("backup"));

    records.setEmptied(db(), owner(), Optional.of(emptied));
    assertThat(records.emptied(db())).contains(emptied);
    records.setEmptied(db(), owner(), Optional.empty());
    assertThat(records.emptied(db())).isEmpty();
  }
}
