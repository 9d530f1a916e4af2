package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link HeaderReader}. */
public interface HeaderReaderContract extends Contract {
  @Test
  default void whatIsNoneOfSqlitesFilesHasNoHeader() throws IOException {
    HeaderReader headers = port(HeaderReader.class);
    for (Bytes file : List.of(Bytes.NONE, bytesOf("text ".repeat(200)))) {
      assertThat(headers.database(file)).isEmpty();
      assertThat(port(WalReader.class).walIndex(file)).isEmpty();
      assertThat(port(WalReader.class).walSalts(file)).isEmpty();
      assertThat(port(JournalReader.class).journalOfEmptyDatabase(file)).isFalse();
    }
  }

  @Test
  default void eachCommitWithARollbackJournalRaisesTheCounter() throws IOException {
    FileHeader first =
        port(HeaderReader.class).database(bytes(database(db().main(), NOTES))).orElseThrow();
    FileHeader second =
        port(HeaderReader.class).database(bytes(database(db().main(), notes(1, 1)))).orElseThrow();
    assertThat(second.pageSize()).isEqualTo(512);
    assertThat(second.wal()).isFalse();
    assertThat(second.changeCounter()).isEqualTo(first.changeCounter() + 1);
  }

  @Test
  default void theIndexFollowsItsWalThroughACheckpoint() throws IOException {
    HeaderReader headers = port(HeaderReader.class);
    assertThat(headers.database(bytes(database(db().main(), WAL + NOTES))).orElseThrow().wal())
        .isTrue();
    try (Ground.Client client = ground().connect(db().main())) {
      client.run(notes(1, 1));
      long salts = port(WalReader.class).walSalts(bytes(db().wal())).orElseThrow();
      assertThat(port(WalReader.class).walIndex(bytes(db().shm())))
          .contains(new WalReader.WalIndex(salts, 2, 0, 0));
      client.checkpoint();
      assertThat(port(WalReader.class).walIndex(bytes(db().shm())))
          .contains(new WalReader.WalIndex(salts, 2, 2, 2));
    }
  }
}
