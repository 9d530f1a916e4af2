package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.format.WalReader;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** {@link WalReader}. */
public interface WalReaderContract extends Contract {
  @Test
  default void aWalIsReadUpToItsLastWholeCommit() throws IOException {
    try (Ground.Client client = ground().connect(database(db().main(), WAL + NOTES))) {
      client.run(notes(1, 1));
      client.run(notes(2, 2));
      byte[] wal = ground().read(db().wal());
      WalReader.Log whole = port(WalReader.class).read(new ArrayBytes(wal));
      assertThat(whole)
          .extracting(WalReader.Log::commits, WalReader.Log::pageSize, WalReader.Log::length)
          .containsExactly(2L, 512, (long) wal.length);
      assertThat(whole.committed())
          .extracting(WalReader.Frame::page)
          .containsExactly(2L, 3L, 2L, 3L);
      wal[wal.length - 1] ^= 1;
      assertThat(port(WalReader.class).read(new ArrayBytes(wal)).committed())
          .isEqualTo(whole.committed().subList(0, 2));
    }
    assertThat(port(WalReader.class).read(bytesOf("no WAL")).committed()).isEmpty();
  }

  @Test
  default void aWalThatStartedAgainHasNewSaltsAndStillShowsWhatIsLeftOfTheOldCommits()
      throws IOException {
    try (Ground.Client client = ground().connect(database(db().main(), WAL + NOTES))) {
      client.run(notes(1, 1));
      client.run(notes(2, 2));
      WalReader.Log old = port(WalReader.class).read(bytes(db().wal()));
      client.checkpoint();
      client.run(notes(3, 3));
      WalReader.Log log = port(WalReader.class).read(bytes(db().wal()));
      assertThat((int) (log.salts() >> Integer.SIZE))
          .isEqualTo((int) (old.salts() >> Integer.SIZE) + 1);
      assertThat(log.commits()).isOne();
      assertThat(log.previous()).isEqualTo(old.committed().subList(2, 4));
    }
  }
}
