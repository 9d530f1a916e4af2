package dev.walguard.domain.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests what a diagnosis learns from trying the repair on a copy. */
class TrialRepairTest extends RepairCase {
  private ContentCheck.Result tried() throws IOException {
    ContentCheck.Result found =
        new ContentCheck.Result(
            true, List.of(Finding.damage(Finding.Kind.INDEX, "by_body", "Wrong.", true)));
    return app.get(TrialRepair.class).addTo(db, Progress.NONE, found, Optional.empty());
  }

  @Test
  void backupThatHasTheLostRowsIsOfferedToFillThemIn() throws Exception {
    notes(12);
    Path backup = backUp();
    zeroLeaf("notes", 1);
    assertThat(tried().nextCommand())
        .contains(MessageText.command("repair", db.main(), "--accept-loss", "--fill-from", backup));
  }

  @ParameterizedTest
  @CsvSource({"0, LOSSLESS", "-1, UNKNOWN"})
  void remedyIsConfirmedOnlyWithRoomForThreeCopies(long spare, Finding.Remedy remedy)
      throws Exception {
    staleIndex("");
    freeSpace(3L * content().length + spare);
    assertThat(tried().findings().get(0).remedy()).isEqualTo(remedy);
  }

  @ParameterizedTest
  @CsvSource({"0, nothing to repair", "2048, not a SQLite database"})
  void fileWithoutADatabaseIsBeyondRepair(int size, String words) throws Exception {
    disk.write(db.main(), new byte[size]);
    ContentCheck.Result result = tried();
    assertThat(result.beyondRepair()).isTrue();
    assertThat(result.findings().get(1).message()).contains(words);
  }
}
