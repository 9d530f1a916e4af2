package dev.walguard.domain.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.repair.RepairCase;
import dev.walguard.domain.snapshot.ReservedBytes;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.PageFiles;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that what the application's SQLite wrote is put back into a changed copy. */
class FileOriginTest extends RepairCase {
  @ParameterizedTest
  @CsvSource({"UNUSED, 0", "CHECKSUMS, 1"})
  void libraryVersionIsRestoredAndChecksumsAreWrittenOnlyWhereTheyWere(
      ReservedBytes reservedBytes, int writes) throws Exception {
    notes(1);
    List<Object> checksummed = new ArrayList<>();
    stub("PageFiles.writeChecksums", call -> checksummed.add(call.arguments().get(0)));
    new FileOrigin(3_031_001, Sheets.NEW_HEADER.geometry(), reservedBytes)
        .applyTo(app.get(PageFiles.class), db.main(), Progress.NONE);
    assertThat(world.sheets().header.libraryVersion()).isEqualTo(3_031_001);
    assertThat(checksummed).hasSize(writes);
  }
}
