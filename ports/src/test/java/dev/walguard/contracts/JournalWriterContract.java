package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.BitSet;
import org.junit.jupiter.api.Test;

/** {@link JournalWriter}. */
public interface JournalWriterContract extends Contract {
  @Test
  default void sqliteRollsAJournalBackOnceItIsPublished() throws IOException {
    Bytes old = bytes(database(db().main(), NOTES + notes(1, 2)));
    BitSet all = new BitSet();
    all.set(1, 1 + (int) old.size() / 512);
    try (JournalWriter.Draft draft =
        port(JournalWriter.class).draft(db(), owner(), old, 512, all)) {
      assertThat(rows(database(db().main(), notes(3, 20)), "notes")).hasSize(20);
      draft.publish(db().journal());
    }
    assertThat(port(JournalReader.class).isOwnJournal(bytes(db().journal()))).isTrue();
    assertThat(port(JournalReader.class).ofJournal(bytes(db().journal())).orElseThrow().size())
        .isEqualTo(old.size());
    assertThat(rows(db().main(), "notes")).hasSize(2);
  }

  @Test
  default void aDraftReplacesItsTargetOrLeavesNoTrace() throws IOException {
    file("app.db-wal", "old");
    JournalWriter.Draft dropped =
        port(JournalWriter.class).draftCopy(db(), owner(), bytesOf("dropped"));
    dropped.close();
    assertThatThrownBy(() -> dropped.publish(db().wal())).isInstanceOf(IOException.class);
    assertThat(text(db().wal())).isEqualTo("old");
    try (JournalWriter.Draft draft =
        port(JournalWriter.class).draftCopy(db(), owner(), bytesOf("new"))) {
      draft.publish(db().wal());
    }
    assertThat(text(db().wal())).isEqualTo("new");
  }
}
