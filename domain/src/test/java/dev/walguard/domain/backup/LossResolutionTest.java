package dev.walguard.domain.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Disk;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.BackupRecords.Emptied;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests when a restore or a rescue clears the warning about lost data and the holds. */
class LossResolutionTest extends RepairCase {
  private final BackupRecords records = app.get(BackupRecords.class);

  private Path recordLoss() throws Exception {
    notes(4);
    Path backup = backUp();
    records.setEmptied(
        db,
        Disk.OWNER,
        Optional.of(
            new Emptied(
                Instant.EPOCH, List.of("notes"), Optional.of(BackupCatalog.nameOf(backup)))));
    return backup;
  }

  @ParameterizedTest
  @CsvSource({"4, false", "1, true"})
  void restoreClearsTheWarningOnlyIfTheRowsAreBack(int rows, boolean stillWarns) throws Exception {
    recordLoss();
    disk.truncate(db.main(), 0);
    disk.write(NEW, bytesOf(World.NOTES + World.notes(1, rows)));
    app.jobs().restore(Optional.of(NEW));
    assertThat(records.emptied(db).isPresent()).isEqualTo(stillWarns);
  }

  @ParameterizedTest
  @CsvSource({"0, RESTORED", "1, HELD"})
  void heldBackupCountsAsRestoredOnlyIfItsRowsAreBack(int backup, Hold hold) throws Exception {
    notes(4);
    backUp();
    notes(1);
    backUp();
    app.jobs().restore(Optional.of(world.side("backups").get(backup)));
    assertThat(records.index(db)).extracting(Entry::hold).containsExactly(hold, Hold.NONE);
  }

  @ParameterizedTest
  @CsvSource({
    "DONE, INSTALLED, false, false",
    "DONE_WITH_DOUBT, MERGED, false, false",
    "DONE, INSTALLED, true, true",
    "DONE, DISCARDED, false, true",
    "NEEDS_CONSENT, MERGED, false, true"
  })
  void onlyARescueThatBroughtDataBackClearsTheWarning(
      RescueReport.Outcome outcome,
      RescuedGeneration.Action action,
      boolean dry,
      boolean stillWarns)
      throws Exception {
    recordLoss();
    RescueReport report =
        ImmutableRescueReport.builder()
            .database(db.main())
            .outcome(outcome)
            .dryRun(dry)
            .addGenerations(RescuedGeneration.of("saved", 1, action).build())
            .build();
    assertThat(app.get(LossResolution.class).afterRescue(app.jobs().job(), report))
        .isEqualTo(report);
    assertThat(records.emptied(db).isPresent()).isEqualTo(stillWarns);
  }
}
