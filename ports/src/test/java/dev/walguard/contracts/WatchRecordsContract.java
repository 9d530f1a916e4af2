package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.store.WatchRecords;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link WatchRecords}. */
public interface WatchRecordsContract extends Contract {
  @Test
  default void theLastCheckComesBackWhileItsProcessRuns() throws IOException {
    WatchRecords records = port(WatchRecords.class);
    Optional<WatchRecords.Check> check =
        Optional.of(new WatchRecords.Check(NOON, Optional.of("damage")));
    assertThat(records.read(db())).isEmpty();

    records.write(db(), owner(), check);

    assertThat(records.read(db())).contains(new WatchRecords.Watch(true, check));
  }
}
