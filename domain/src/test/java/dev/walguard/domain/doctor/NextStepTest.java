package dev.walguard.domain.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.check.ContentCheck;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the choice of the command that follows a diagnosis. */
class NextStepTest {
  private static final DatabaseFiles DB = new DatabaseFiles(Path.of("app.db"));
  private static final ContentCheck.Result CHECKED = new ContentCheck.Result(true, List.of());

  @ParameterizedTest
  @CsvSource({
    "PROBLEM, INDEX, LOSSLESS, true, walguard repair app.db",
    "PROBLEM, TABLE, LOSSY, true, walguard repair app.db --dry-run",
    "PROBLEM, ENCRYPTED, NONE, true, walguard restore app.db",
    "PROBLEM, ENCRYPTED, NONE, false, ",
    "PROBLEM, PERMISSIONS, NONE, true, ",
    "NOTE, EMPTY, NONE, true, "
  })
  void damageIsRepairedAndLostContentIsRestored(
      Finding.Severity severity,
      Finding.Kind kind,
      Finding.Remedy remedy,
      boolean hasBackup,
      String command) {
    Finding finding = new Finding(severity, kind, Optional.empty(), "Found.", remedy);
    assertThat(NextStep.after(DB, List.of(finding), hasBackup, CHECKED))
        .isEqualTo(Optional.ofNullable(command));
  }

  @Test
  void commandOfTheContentCheckComesBeforeARestore() {
    ContentCheck.Result withCommand =
        new ContentCheck.Result(true, List.of(), Optional.of("unzip"), /* beyondRepair= */ true);
    ContentCheck.Result without =
        new ContentCheck.Result(true, List.of(), Optional.empty(), /* beyondRepair= */ true);
    assertThat(NextStep.after(DB, List.of(), /* hasBackup= */ true, withCommand)).contains("unzip");
    assertThat(NextStep.after(DB, List.of(), /* hasBackup= */ true, without))
        .contains("walguard restore app.db");
  }
}
