package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** {@link JournalReader}. */
public interface JournalReaderContract extends Contract {
  @Test
  default void aWalsPagesAreWhatItsCheckpointWrites() throws IOException {
    JournalReader.Overlay overlay;
    try (Ground.Client client = ground().connect(database(db().main(), WAL + NOTES))) {
      client.run(notes(1, 12));
      overlay = port(WalReader.class).ofWal(bytes(db().wal())).orElseThrow();
    }
    assertThat(overlay.size()).isEqualTo(bytes(db().main()).size());
    assertThat(overlay.pages()).hasSizeGreaterThan(2);
    for (long page : overlay.pages()) {
      assertThat(overlay.page(page)).isEqualTo(bytes(db().main()).read((page - 1) * 512, 512));
    }
  }

  @Test
  default void commitsBehindAWipedStartAreCountedWithoutAPageSize() throws IOException {
    try (Ground.Client client = ground().connect(database(db().main(), WAL + NOTES))) {
      client.run(notes(1, 1));
      int firstCommit = ground().read(db().wal()).length;
      for (int row = 2; row <= 4; row++) {
        client.run(notes(row, row));
      }
      byte[] wal = ground().read(db().wal());
      Arrays.fill(wal, 0, 32, (byte) 0);
      assertThat(port(WalReader.class).strandedCommits(new ArrayBytes(wal), 0)).isEqualTo(4);
      Arrays.fill(wal, 0, firstCommit, (byte) 0);
      assertThat(port(WalReader.class).strandedCommits(new ArrayBytes(wal), 0)).isEqualTo(3);
    }
    assertThat(port(WalReader.class).strandedCommits(bytesOf("x".repeat(9999)), 0)).isZero();
  }

  @Test
  default void commitsFromBeforeTheWalStartedAgainAreNotStranded() throws IOException {
    // Without an index a commit is one frame, which chains with no other.
    String table = "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT NOT NULL);";
    try (Ground.Client client = ground().connect(database(db().main(), WAL + table))) {
      for (int row = 1; row <= 6; row++) {
        if (row == 6) {
          client.checkpoint();
        }
        client.run("INSERT INTO notes VALUES (" + row + ", 'a');");
      }
      byte[] wal = ground().read(db().wal());
      Arrays.fill(wal, 0, 32, (byte) 0);
      assertThat(port(WalReader.class).strandedCommits(new ArrayBytes(wal), 0)).isEqualTo(1);
    }
  }

  @Test
  default void commitsBehindADamagedFrameAreCountedAndNotLaidOver() throws IOException {
    try (Ground.Client client = ground().connect(database(db().main(), WAL + NOTES))) {
      client.run(notes(1, 1));
      client.run(notes(2, 2));
      byte[] wal = ground().read(db().wal());
      assertThat(port(WalReader.class).strandedCommits(new ArrayBytes(wal), 512)).isZero();
      wal[100] ^= 1;
      assertThat(port(WalReader.class).strandedCommits(new ArrayBytes(wal), 512)).isEqualTo(2);
      assertThat(port(WalReader.class).ofWal(new ArrayBytes(wal))).isEmpty();
    }
    assertThat(port(JournalReader.class).ofJournal(bytesOf("no journal ".repeat(99)))).isEmpty();
  }
}
