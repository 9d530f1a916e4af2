package dev.walguard.domain.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.snapshot.ReservedBytes;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the repair of a database whose pages end in bytes that an extension of SQLite writes. */
class ReservedBytesRepairTest extends RepairCase {
  private static final byte CHECKSUM = 42;

  /** Reserves bytes on every page of the database, and writes the checksum value into them. */
  private void reserve(int bytes) throws IOException {
    Sheets plain = world.sheets();
    Sheets reserving = new Sheets(plain.header.toBuilder().reservedBytes(bytes).build());
    for (int page = 1; page <= plain.count(); page++) {
      reserving.set(page, plain.get(page));
    }
    world.save(reserving);
    writeChecksums(db.main());
  }

  private void writeChecksums(Path file) throws IOException {
    for (int end = Sheets.PAGE_SIZE; end <= disk.read(file).length; end += Sheets.PAGE_SIZE) {
      disk.patch(file, end - 1, new byte[] {CHECKSUM});
    }
  }

  /** The checksum in these tests is a fixed value in the page's last byte. */
  private void useChecksums() throws IOException {
    reserve(ReservedBytes.CHECKSUM_LENGTH);
    stub(
        "PageFiles.withChecksum",
        call -> {
          byte[] page = ((byte[]) call.arguments().get(0)).clone();
          page[page.length - 1] = CHECKSUM;
          return page;
        });
    stub(
        "PageFiles.writeChecksums",
        call -> {
          writeChecksums((Path) call.arguments().get(0));
          return null;
        });
  }

  @Test
  void unknownReservedBytesStopARepairEvenWithConsentAndARecoveryWithoutIt() throws Exception {
    staleIndex("");
    reserve(12);

    assertThat(refusedUnchanged(Cause.MISSING_EXTENSION, () -> app.acceptingLoss().repair()))
        .hasMessageContaining("walguard recover");
    assertThat(refusedUnchanged(Cause.MISSING_EXTENSION, () -> app.jobs().recover(NEW)))
        .hasMessageEndingWith("--output " + NEW + " --accept-loss");
    assertThat(disk.exists(NEW)).isFalse();
  }

  @Test
  void aRecoveryWithConsentGivesUpUnknownReservedBytesAndSaysSo() throws Exception {
    staleIndex("");
    reserve(12);

    RepairReport report = app.acceptingLoss().recover(NEW);

    assertThat(report.account().doubts())
        .singleElement()
        .asString()
        .startsWith("The reserved bytes of the new file's pages are not maintained.");
    assertThat(report.findings()).extracting(Finding::kind).doesNotContain(Finding.Kind.NO_EFFECT);
    assertThat(Tables.at(disk, NEW).rows("notes")).hasSize(3);
  }

  @Test
  void aWrongChecksumOnRowsIsRewrittenAndRemainsADoubt() throws Exception {
    notes(3);
    useChecksums();
    disk.patch(db.main(), 2 * Sheets.PAGE_SIZE - 1, new byte[] {1});

    RepairReport report = app.acceptingLoss().repair();

    assertThat(report.rungs()).containsExactly(Rung.REWRITE_CHECKSUMS);
    assertThat(report.account().doubts())
        .singleElement()
        .asString()
        .endsWith("The values there may be wrong.");
    assertThat(content()).endsWith(CHECKSUM);
  }

  @Test
  void aWrongChecksumOnAPageWithoutDataIsNoLoss() throws Exception {
    notes(3);
    Sheets sheets = world.sheets();
    int trunk = sheets.free(List.of());
    world.save(sheets);
    useChecksums();
    disk.patch(db.main(), (long) trunk * Sheets.PAGE_SIZE - 1, new byte[] {1});

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }
}
