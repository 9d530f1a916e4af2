package dev.walguard.domain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.ImmutableTableAccount;
import dev.walguard.model.TableAccount;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageTextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      /srv/a-1_b.db | /srv/a-1_b.db
      /srv/my data  | '/srv/my data'
      /srv/$HOME    | '/srv/$HOME'
      it's          | 'it'\\''s'
      ""            | ''
      """)
  void aPathIsOneShellWord(String path, String word) {
    assertThat(MessageText.command("doctor", Path.of(path))).isEqualTo("walguard doctor " + word);
  }

  @ParameterizedTest
  @CsvSource({
    "0, row, 0 rows",
    "1, row, 1 row",
    "2, index, 2 indexes",
    "2, process, 2 processes",
    "1, index, 1 index"
  })
  void aNounAgreesWithItsCount(long count, String noun, String words) {
    assertThat(MessageText.count(count, noun)).isEqualTo(words);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1 byte",
    "1023, 1023 bytes",
    "1024, 1.0 KiB",
    "1536, 1.5 KiB",
    "1048524, 1023.9 KiB",
    "1048575, 1.0 MiB",
    "1048576, 1.0 MiB",
    "3221225472, 3.0 GiB",
    "1099511627776, 1.0 TiB",
    "2251799813685248, 2048.0 TiB"
  })
  void aSizeIsInTheLargestUnitThatItFills(long bytes, String words) {
    assertThat(MessageText.bytes(bytes)).isEqualTo(words);
  }

  @Test
  void anAccountNamesOnlyWhatHappened() {
    ImmutableTableAccount table = TableAccount.untouched("notes", 8).build();

    assertThat(MessageText.account(table)).isEqualTo("8 rows back");
    assertThat(MessageText.account(table.withLostRanges("1..5")))
        .isEqualTo("8 rows back, an unknown number lost in 1 range of keys");
    assertThat(
            MessageText.account(
                table
                    .withRowsRebuilt(1)
                    .withRowsFromBackup(2)
                    .withRowsSetAside(3)
                    .withRowsLost(4)
                    .withLostRanges("1..5", "9..")))
        .isEqualTo(
            "8 rows back, 1 of them rebuilt from indexes, 2 of them older copies from the backup, 3 set aside, 4 lost, perhaps more in 2 ranges of keys");
  }

  @Test
  void aFailureThatSaysOnlyItsPathIsExplained() {
    assertThat(MessageText.reason(new AccessDeniedException("/a")))
        .isEqualTo("/a: permission denied");
    assertThat(MessageText.reason(new NoSuchFileException("/a"))).isEqualTo("/a: no such file");
    assertThat(MessageText.reason(new FileAlreadyExistsException("/a")))
        .isEqualTo("/a: already exists");
    assertThat(MessageText.reason(new IOException("Broken pipe"))).isEqualTo("Broken pipe");
    assertThat(MessageText.reason(new EOFException())).isEqualTo("java.io.EOFException");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-x.db", "@x.db"})
  void aPathIsNotMistakenForAFlagOrAnArgumentFile(String name) {
    assertThat(MessageText.quoted(Path.of(name))).isEqualTo("./" + name);
    assertThat(MessageText.quoted(name)).isEqualTo(name);
  }

  @Test
  void warningsAboutSpaceGiveTheSize() {
    assertThat(MessageText.largeWal(2048))
        .contains("The WAL is 2.0 KiB", "Do not delete that file");
    assertThat(MessageText.lowSpace(2048)).startsWith("Only 2.0 KiB are free");
  }
}
