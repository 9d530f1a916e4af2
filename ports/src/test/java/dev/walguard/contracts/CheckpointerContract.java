package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.history.Checkpointer;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** {@link Checkpointer}. */
public interface CheckpointerContract extends Contract {
  @Test
  default void aReadTransactionLimitsTheCheckpointAndAWriteTransactionCommitsNothing()
      throws IOException {
    try (Ground.Client client = ground().connect(database(db().main(), WAL + NOTES));
        Checkpointer.Session session = port(Checkpointer.class).open(db().main());
        Checkpointer.Session rival = port(Checkpointer.class).open(db().main())) {
      client.run(notes(1, 1));
      session.beginRead();
      long sizeBefore = port(FileLookup.class).size(db().main());
      client.run("CREATE TABLE large AS SELECT zeroblob(100000)");
      session.checkpoint();
      assertThat(port(FileLookup.class).size(db().main())).isLessThan(sizeBefore + 100_000);
      session.end();
      session.checkpoint();
      assertThat(port(FileLookup.class).size(db().main())).isGreaterThan(100_000);

      long walSize = port(FileLookup.class).size(db().wal());
      assertThat(session.beginWrite(Duration.ZERO)).isTrue();
      assertThat(rival.beginWrite(Duration.ZERO)).isFalse();
      session.end();
      assertThat(port(FileLookup.class).size(db().wal())).isEqualTo(walSize);
      session.truncate();
      assertThat(port(FileLookup.class).size(db().wal())).isZero();
    }
  }

  @Test
  default void aMissingDatabaseIsNotCreated() {
    assertThatThrownBy(() -> port(Checkpointer.class).open(db().main()))
        .isInstanceOf(IOException.class);
    assertThat(ground().exists(db().main())).isFalse();
  }
}
