package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.WalCommits;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link WalCommits}. */
public interface WalCommitsContract extends Contract {
  @Test
  default void commitsAreReadUpToTheLimitOrTheFirstDamageAndEvenAfterARestart() throws IOException {
    WalCommits reader = port(WalCommits.class);
    try (Ground.Client client = ground().connect(database(db().main(), WAL + NOTES))) {
      client.run(notes(1, 9));
      byte[] wal = ground().read(db().wal());
      WalCommits.Position start =
          WalCommits.Position.start(port(WalReader.class).walSalts(Bytes.of(wal)).orElseThrow());
      List<WalCommits.Commit> all = reader.read(Bytes.of(wal), 512, start, Long.MAX_VALUE);
      assertThat(all).hasSize(9);
      WalCommits.Position fifth = all.get(4).end();
      assertThat(reader.read(Bytes.of(wal), 512, start, fifth.frames() + 1)).hasSize(5);
      assertThat(reader.content(Bytes.of(wal), 512, 1)).isEqualTo(all.get(0).contents().get(0));

      wal[(int) (32 + fifth.frames() * 536 - 1)] ^= 1;
      assertThat(reader.read(Bytes.of(wal), 512, start, Long.MAX_VALUE)).hasSize(4);

      client.checkpoint();
      client.run(notes(10, 10));
      Bytes restarted = bytes(db().wal());
      assertThat(reader.holds(restarted, 512, all.get(0).end())).isFalse();
      assertThat(reader.holds(restarted, 512, fifth)).isTrue();
      assertThat(reader.read(restarted, 512, fifth, Long.MAX_VALUE)).hasSize(4);
      assertThat(reader.read(restarted, 512, start, Long.MAX_VALUE)).isEmpty();
    }
  }
}
