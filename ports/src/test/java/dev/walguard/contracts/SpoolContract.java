package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.sessions.Spool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link Spool}. */
public interface SpoolContract extends Contract {
  @Test
  default void batchesComeBackWholeAndOldestFirstUntilTheyAreRemoved() throws IOException {
    Spool spool = port(Spool.class);
    assertThat(spool.list(db())).isEmpty();
    Spool.Batch batch =
        new Spool.Batch(
            NOON,
            List.of(SessionRowsContract.session("a", 1)),
            List.of(SessionRowsContract.message("1", "user", "\"hi\"\n")));
    Path later =
        spool.add(db(), owner(), new Spool.Batch(NOON.plusNanos(1000), List.of(), List.of()));
    Path earlier = spool.add(db(), owner(), batch);
    assertThat(spool.list(db())).containsExactly(earlier, later);
    assertThat(spool.read(earlier)).isEqualTo(batch);
    spool.remove(earlier);
    spool.remove(earlier);
    assertThat(spool.list(db())).containsExactly(later);
    assertThatThrownBy(() -> spool.read(earlier)).isInstanceOf(IOException.class);
  }
}
