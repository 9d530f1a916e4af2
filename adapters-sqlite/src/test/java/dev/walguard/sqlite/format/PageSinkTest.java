package dev.walguard.sqlite.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Patches headers and checksums in files that SQLite made. */
class PageSinkTest {
  private static final int PAGE_SIZE = 512;

  private final PageFiles pageFiles = new DiskPageFiles();
  private Path file;

  /** SQLite keeps the reserved bytes that the header of a database without tables asks for. */
  @BeforeEach
  void createWithEightReservedBytes(@TempDir Path folder) throws Exception {
    file =
        PlainSqlite.run(
            folder.resolve("app.db"), "PRAGMA page_size = 512; PRAGMA user_version = 1");
    Files.write(
        file,
        ByteBuffer.wrap(Files.readAllBytes(file))
            .put(20, (byte) 8)
            .putShort(105, (short) (PAGE_SIZE - 8))
            .array());
    PlainSqlite.run(file, "CREATE TABLE t(a);" + PlainSqlite.insert("t", 600, "randomblob(400)"));
  }

  @Test
  void everyPageGetsItsChecksumAndANewHeaderKeepsItValid() throws Exception {
    List<String> rows = PlainSqlite.query(file, "SELECT hex(a) FROM t");

    pageFiles.writeChecksums(file, PAGE_SIZE, Progress.NONE);
    pageFiles.writeHeader(file, header().userVersion(7).build());

    byte[] bytes = Files.readAllBytes(file);
    for (int start = 0; start < bytes.length; start += PAGE_SIZE) {
      byte[] page = Arrays.copyOfRange(bytes, start, start + PAGE_SIZE);
      assertThat(page).isEqualTo(PageChecksums.withChecksum(page));
    }
    assertThat(PlainSqlite.query(file, "PRAGMA integrity_check")).containsExactly("ok");
    assertThat(PlainSqlite.query(file, "PRAGMA user_version")).containsExactly("7");
    assertThat(PlainSqlite.query(file, "SELECT hex(a) FROM t")).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 512, 65536})
  void aNewHeaderChangesNoOtherByteWhateverPageSizeItStates(int pageSize) throws Exception {
    byte[] before = Files.readAllBytes(file);

    pageFiles.writeHeader(file, header().pageSize(pageSize).userVersion(7).build());

    byte[] after = Files.readAllBytes(file);
    assertThat(ByteBuffer.wrap(after).getInt(60)).isEqualTo(7);
    assertThat(Arrays.copyOfRange(after, 100, after.length))
        .isEqualTo(Arrays.copyOfRange(before, 100, before.length));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 50, 300})
  void aFileShorterThanAPageGrowsNoFurtherThanTheHeader(int length) throws Exception {
    FileHeader header = header().build();
    Files.write(file, new byte[length]);

    pageFiles.writeHeader(file, header);

    assertThat(file).hasSize(Math.max(100, length));
    assertThat(header().build()).isEqualTo(header);
  }

  private dev.walguard.ports.format.ImmutableFileHeader.Builder header() throws IOException {
    return pageFiles.header(new ArrayBytes(Files.readAllBytes(file))).toBuilder();
  }
}
