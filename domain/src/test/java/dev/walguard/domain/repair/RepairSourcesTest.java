package dev.walguard.domain.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Cause;
import dev.walguard.model.ImmutableRepairOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which files a repair accepts, and suggests, as a source of schema or rows. */
class RepairSourcesTest extends RepairCase {
  @Test
  void theDatabaseIsNotAcceptedAsItsOwnSource() throws Exception {
    lostLeaf();

    for (ImmutableRepairOptions.Builder options :
        List.of(options().schemaFrom(db.main()), options().fillFrom(db.main()))) {
      assertThat(refusedUnchanged(Cause.IO, () -> app.jobs(options.build()).repair()))
          .hasMessageContaining("/data/app.db is the database itself.");
    }
  }

  @ParameterizedTest
  @CsvSource({"12, true", "2, false"})
  void theNewestBackupIsNamedOnlyIfItHasLostRows(int notesInBackup, boolean named)
      throws Exception {
    notes(notesInBackup);
    Path backup = backUp();
    lostLeaf();

    assertThat(app.jobs().repair().backup()).isEqualTo(Optional.of(backup).filter(unused -> named));
  }

  @Test
  void aFileThatIsNoDatabaseIsNotRecovered() throws Exception {
    disk.write(db.main(), new byte[2048]);

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().recover(NEW)))
        .hasMessageContaining("not a SQLite database");
    assertThat(disk.exists(NEW)).isFalse();
  }
}
