package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.Bytes;
import dev.walguard.ports.Headers;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link Headers}. */
public interface HeadersContract extends Contract {
  @Test
  default void whatIsNoneOfSqlitesFilesHasNoHeader() throws IOException {
    Headers headers = port(Headers.class);
    for (Bytes file : List.of(Bytes.NONE, bytesOf("text ".repeat(200)))) {
      assertThat(headers.database(file)).isEmpty();
      assertThat(headers.walIndex(file)).isEmpty();
      assertThat(headers.walSalts(file)).isEmpty();
      assertThat(headers.journalOfEmptyDatabase(file)).isFalse();
    }
  }

  @Test
  default void eachCommitWithARollbackJournalRaisesTheCounter() throws IOException {
    Headers.DatabaseHeader first =
        port(Headers.class).database(bytes(database(db().main(), NOTES))).orElseThrow();
    assertThat(port(Headers.class).database(bytes(database(db().main(), notes(1, 1)))))
        .contains(new Headers.DatabaseHeader(512, false, first.changeCounter() + 1));
  }

  @Test
  default void theIndexFollowsItsWalThroughACheckpoint() throws IOException {
    Headers headers = port(Headers.class);
    assertThat(headers.database(bytes(database(db().main(), WAL + NOTES))).orElseThrow().wal())
        .isTrue();
    try (Ground.Client client = ground().connect(db().main())) {
      client.run(notes(1, 1));
      long salts = headers.walSalts(bytes(db().wal())).orElseThrow();
      assertThat(headers.walIndex(bytes(db().shm())))
          .contains(new Headers.WalIndex(salts, 2, 0, 0));
      client.checkpoint();
      assertThat(headers.walIndex(bytes(db().shm())))
          .contains(new Headers.WalIndex(salts, 2, 2, 2));
    }
  }
}
