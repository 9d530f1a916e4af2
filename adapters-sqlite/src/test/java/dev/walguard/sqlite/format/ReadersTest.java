package dev.walguard.sqlite.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadersTest {
  private static byte[] database;
  private static byte[] wal;
  private static byte[] journal;

  @BeforeAll
  static void makeRealFiles(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("a.db");
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(
          "PRAGMA page_size = 512; CREATE TABLE t(a, b); CREATE INDEX i ON t(b); INSERT INTO t VALUES (1.5, zeroblob(1200)), (NULL, 'x'), (-7, 9e18)");
      database = Files.readAllBytes(file);
      statement.executeUpdate("PRAGMA synchronous = OFF; BEGIN; DELETE FROM t");
      journal = Files.readAllBytes(folder.resolve("a.db-journal"));
      statement.executeUpdate(
          "ROLLBACK; PRAGMA journal_mode = WAL; UPDATE t SET a = 2; UPDATE t SET a = 3");
      wal = Files.readAllBytes(folder.resolve("a.db-wal"));
    }
  }

  @Test
  void aWalIsReadUpToItsLastValidCommit() throws IOException {
    assertThat(new FileWalReader().read(Readers.bytes(wal)).commits()).isEqualTo(2);
    assertThat(
            new FileWalReader().read(Readers.bytes(Arrays.copyOf(wal, wal.length - 1))).commits())
        .isOne();
    for (int fromEnd : new int[] {1, 512 + 16}) {
      byte[] flipped = wal.clone();
      flipped[wal.length - fromEnd] ^= 1;
      assertThat(new FileWalReader().read(Readers.bytes(flipped)).commits())
          .as("content, then salt")
          .isOne();
    }
  }

  @Test
  void aJournalGivesBackTheOldPages() throws IOException {
    JournalReader.Overlay overlay =
        new FileJournalReader().ofJournal(Readers.bytes(journal)).orElseThrow();
    assertThat(overlay.size()).isEqualTo(database.length);
    assertThat(overlay.page(2)).isEqualTo(Arrays.copyOfRange(database, 512, 1024));
  }

  @Test
  void everyFileCutShortIsRead() {
    for (int length = 0; length < 1100; length++) {
      byte[] start = Arrays.copyOf(journal, length);
      assertThatCode(() -> Readers.WalReader.fuzzerTestOneInput(start))
          .as("%d bytes", length)
          .doesNotThrowAnyException();
    }
  }

  @Test
  void noReaderFailsOnRealFilesWithBytesChanged() {
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      byte[] withGeometry = new byte[database.length + 1];
      System.arraycopy(database, 0, withGeometry, 1, database.length);
      assertThatCode(
              () -> {
                Readers.PageReader.fuzzerTestOneInput(mutated(withGeometry, random));
                Readers.WalReader.fuzzerTestOneInput(
                    mutated(random.nextBoolean() ? wal : journal, random));
                Readers.RecordReader.fuzzerTestOneInput(
                    mutated(
                        Records.encode(
                            List.of(
                                SqlValue.integer(random.nextLong() >> random.nextInt(64)),
                                SqlValue.real(0.1),
                                SqlValue.text("ab", UTF_8))),
                        random));
              })
          .as("seed %d", seed)
          .doesNotThrowAnyException();
    }
  }

  private static byte[] mutated(byte[] original, Random random) {
    byte[] bytes = original.clone();
    for (int changes = random.nextInt(1 + bytes.length / 16); changes >= 0; changes--) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
    }
    return bytes;
  }
}
