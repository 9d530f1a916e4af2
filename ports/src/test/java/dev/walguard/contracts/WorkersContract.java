package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** {@link Workers}. */
public interface WorkersContract extends Contract {
  @Test
  default void aTasksResultOrFailureComesToWhoeverJoinsAndClosingWaitsForIt() throws IOException {
    Workers workers = port(Workers.class);
    IOException failure = new IOException("no");
    assertThat(workers.start(() -> 7).join()).isEqualTo(7);
    Workers.Pending<Object> failing =
        workers.start(
            () -> {
              throw failure;
            });
    assertThatThrownBy(failing::join).isSameAs(failure);
    AtomicInteger runs = new AtomicInteger();
    workers.start(runs::incrementAndGet).close();
    assertThat(runs).hasValue(1);
  }
}
