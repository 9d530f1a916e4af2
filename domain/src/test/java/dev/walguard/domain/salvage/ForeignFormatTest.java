package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.model.Finding;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how files that are not databases are recognized, and what the user is told to run. */
class ForeignFormatTest {
  @ParameterizedTest
  @CsvSource({
    "1f8b0800, GZIP",
    "fd377a585a00, XZ",
    "28b52ffd, ZSTD",
    "425a6839314159265359, BZIP2",
    "504b0304, ZIP",
    "377abcaf271c, SEVEN_ZIP"
  })
  void anArchiveIsRecognizedByItsSignature(String hex, ForeignFormat format) throws IOException {
    assertThat(ForeignFormat.of(new ArrayBytes(HexFormat.of().parseHex(hex)))).contains(format);
    assertThat(format.isArchive()).isTrue();
  }

  @Test
  void aDumpIsRecognizedAfterItsComments() throws IOException {
    assertThat(ForeignFormat.of(StandIns.bytesOf("-- dump\n/* of app */ BEGIN TRANSACTION;")))
        .contains(ForeignFormat.SQL_DUMP);
    assertThat(ForeignFormat.of(StandIns.bytesOf("Please CREATE TABLE t"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
  void textInUtf16IsADumpOnlyIfItIsSql(Charset encoding) throws IOException {
    assertThat(ForeignFormat.of(new ArrayBytes("\ufeffCREATE TABLE t(a);".getBytes(encoding))))
        .contains(ForeignFormat.UTF16_SQL_DUMP);
    assertThat(ForeignFormat.of(new ArrayBytes("\ufeffDear reader".getBytes(encoding)))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "GZIP, To unpack it",
    "SQL_DUMP, To make a database",
    "UTF16_SQL_DUMP, To make a database",
    "GIT_LFS_POINTER, To fetch it"
  })
  void theFindingSaysHowToGetTheDatabase(ForeignFormat format, String advice) {
    Finding finding = format.finding(Path.of("app.db"));
    assertThat(finding.kind()).isEqualTo(Finding.Kind.NOT_A_DATABASE);
    assertThat(finding.message()).contains(advice).endsWith(format.command(Path.of("app.db")));
  }

  @Test
  void aCompressedFileIsUnpackedIntoANewFolderWithoutItsSuffix() {
    assertThat(ForeignFormat.GZIP.command(Path.of("app.db.gz")))
        .isEqualTo(
            "mkdir app.db.gz.unpacked && gzip -dc < app.db.gz > "
                + MessageText.quoted(Path.of("app.db.gz.unpacked", "app.db")));
  }

  @Test
  void aGitLfsPointerIsNoArchiveAndIsFetchedWithGit() {
    assertThat(ForeignFormat.GIT_LFS_POINTER.isArchive()).isFalse();
    assertThat(ForeignFormat.GIT_LFS_POINTER.command(Path.of("/data/app.db")))
        .matches("git -C .*data'? lfs pull");
  }
}
