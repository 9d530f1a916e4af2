package dev.walguard.domain.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how the use of a page's reserved bytes is recognized, and when a WAL gets checksums. */
class ReservedBytesTest extends RepairCase {
  private static final int PAGE = 512;
  private static final byte CHECKSUM = 42;

  private final PageFiles pageFiles = app.get(PageFiles.class);

  /** The checksum in these tests is a fixed value in the page's last byte. */
  @BeforeEach
  void useAFixedChecksum() {
    stub(
        "PageFiles.withChecksum",
        call -> {
          byte[] page = ((byte[]) call.arguments().get(0)).clone();
          page[page.length - 1] = CHECKSUM;
          return page;
        });
  }

  /**
   * Builds one page for each letter: "0" is all zeros, "d" has only data, "c" also has a checksum,
   * and "x" has something else in its reserved bytes.
   */
  private static Bytes file(String pages) {
    byte[] bytes = new byte[pages.length() * PAGE];
    for (int i = 0; i < pages.length(); i++) {
      char kind = pages.charAt(i);
      bytes[i * PAGE] = (byte) (kind == '0' ? 0 : 1);
      bytes[(i + 1) * PAGE - 1] = Map.of('c', CHECKSUM, 'x', (byte) 9).getOrDefault(kind, (byte) 0);
    }
    return new ArrayBytes(bytes);
  }

  private ReservedBytes useOf(String pages, int reserved) throws IOException {
    return ReservedBytes.of(pageFiles, file(pages), new Geometry(PAGE, reserved, false));
  }

  /** A WAL that commits the second of three pages, without a checksum. */
  private JournalReader.Overlay walOver(String mainPages, int pageSize) throws IOException {
    stub("PageFiles.header", call -> Sheets.NEW_HEADER.toBuilder().reservedBytes(8).build());
    disk.write(db.wal(), FakeFormats.walHeader(7, pageSize));
    disk.patch(db.wal(), FakeFormats.WAL_HEADER, FakeFormats.frame(7, 7, 2, 3, new byte[pageSize]));
    JournalReader.Overlay wal =
        new FakeFormats().ofWal(new ArrayBytes(disk.read(db.wal()))).orElseThrow();
    return ChecksummedWal.over(pageFiles, file(mainPages), wal);
  }

  @ParameterizedTest
  @CsvSource({"ddd, UNUSED", "xxdd, UNUSED", "xxd, UNKNOWN", "x000, UNKNOWN", "000, UNUSED"})
  void unknownContentCountsOnlyOnMostOfThePagesInUse(String pages, ReservedBytes use)
      throws IOException {
    assertThat(useOf(pages, 8)).isEqualTo(use);
  }

  @ParameterizedTest
  @CsvSource({"8, CHECKSUMS", "12, UNKNOWN", "0, UNUSED"})
  void oneCorrectChecksumIsProofIfEightBytesAreReserved(int reserved, ReservedBytes use)
      throws IOException {
    assertThat(useOf("xxxc", reserved)).isEqualTo(use);
  }

  @Test
  void anImpossiblePageSizeLeavesNothingToSample() throws IOException {
    assertThat(ReservedBytes.of(pageFiles, file("xxx"), new Geometry(0, 8, false)))
        .isEqualTo(ReservedBytes.UNUSED);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 199, 599})
  void aLargeFileIsSampledDenselyAtItsStartAndThenUpToItsEnd(int page) throws IOException {
    assertThat(useOf("d".repeat(page) + "c" + "d".repeat(599 - page), 8))
        .isEqualTo(ReservedBytes.CHECKSUMS);
  }

  @Test
  void theWalOfAFileWithChecksumsGetsThemToo() throws IOException {
    JournalReader.Overlay wal = walOver("cc", PAGE);

    assertThat(wal.pageSize()).isEqualTo(PAGE);
    assertThat(wal.size()).isEqualTo(3 * PAGE);
    assertThat(wal.pages()).containsExactly(2L);
    assertThat(wal.page(2)).hasSize(PAGE).endsWith(CHECKSUM);
  }

  @ParameterizedTest
  @CsvSource({"dd, 512", "xx, 512", "cc, 1024"})
  void anyOtherWalIsLeftAsItIs(String mainPages, int pageSize) throws IOException {
    assertThat(walOver(mainPages, pageSize).page(2)).isEqualTo(new byte[pageSize]);
  }
}
