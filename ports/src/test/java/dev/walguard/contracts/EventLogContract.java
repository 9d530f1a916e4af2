package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.store.EventLog;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@link EventLog}. */
public interface EventLogContract extends Contract {
  @Test
  default void eventsAreKeptInOrderAndNotBesideTheDatabase() throws IOException {
    port(EventLog.class).append(NOON, "halted", db().main(), Map.of("message", "first"));
    port(EventLog.class).append(NOON, "healed", db().main(), Map.of("message", "second"));
    assertThat(ground().eventLog()).containsSubsequence("halted", "first", "healed", "second");
    assertThat(ground().exists(db().sideFolder())).isFalse();
  }
}
