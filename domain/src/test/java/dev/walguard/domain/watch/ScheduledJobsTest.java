package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Sheet;
import dev.walguard.model.Progress;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests the watcher's extra checks, and how checks and backups decide its health. */
class ScheduledJobsTest extends WatchFixture {
  private Watcher afterFindingDamage() throws IOException {
    world.save(world.sheets().set(2, Sheet.ZEROED));
    Watcher watcher = watcher(HOUR, 0);
    assertWorkAfter(0, watcher, "damage_found");
    return watcher;
  }

  @Test
  void aDamagedDatabaseIsCheckedAgainAMinuteLaterIfItHasChanged() throws Exception {
    Watcher watcher = afterFindingDamage();
    createDatabase();
    assertWorkAfter(MINUTE - 1000, watcher);
    assertWorkAfter(1000, watcher, "checked");
    assertThat(watcher.gauges().healthy()).contains(true);
  }

  @Test
  void aDamagedDatabaseThatHasNotChangedWaitsForTheSchedule() throws Exception {
    assertWorkAfter(2 * MINUTE, afterFindingDamage());
  }

  @Test
  void aHealthyDatabaseThatChangesWaitsForTheSchedule() throws Exception {
    Watcher watcher = watcher(HOUR, 0);
    assertWorkAfter(0, watcher, "checked");
    world.outsideWrites(World.note("a"));
    assertWorkAfter(2 * MINUTE, watcher);
  }

  @Test
  void aCheckThatFailsDoesNotClearKnownDamage() throws Exception {
    Watcher watcher = afterFindingDamage();
    app.program.fail("OpenFiles.open", broken);
    assertWorkAfter(HOUR, watcher, "not_checked");
    assertThat(watcher.gauges().healthy()).contains(false);
  }

  @Test
  void aCheckThatFailsMakesGoodHealthUnknown() throws Exception {
    Watcher watcher = watcher(HOUR, 0);
    assertWorkAfter(0, watcher, "checked");
    app.program.fail("OpenFiles.open", broken);
    assertWorkAfter(HOUR, watcher, "not_checked");
    assertThat(watcher.gauges().healthy()).isEmpty();
  }

  @Test
  void aFailedBackupNeedsAttentionUntilOneSucceeds() throws Exception {
    Watcher watcher = watcher(HOUR, HOUR);
    app.program.fail("CopyStore.save", broken);
    assertWorkAfter(0, watcher, "checked", "backup_failed");
    assertThat(watcher.gauges().healthy()).contains(false);
    app.program.hook(Program.Call::proceed);
    assertWorkAfter(5 * MINUTE, watcher, "backed_up");
    assertThat(last.message()).isEqualTo("Backed up /data/app.db.");
    assertThat(watcher.gauges().healthy()).contains(true);
  }

  @Test
  void anEmptiedDatabaseIsReportedAndRecordedUntilItIsRestored() throws Exception {
    app.jobs().backup(Optional.empty());
    disk.truncate(db.main(), 0);
    Watcher watcher = watcher(HOUR, 0);
    watcher.runScheduledJobs();
    assertThat(messages.get("emptied")).contains("walguard restore /data/app.db");
    world.create(World.WAL + World.NOTES + World.notes(1, 3));
    assertThat(app.get(EmptiedCheck.class).find(db, Progress.NONE)).isPresent();

    app.jobs().acceptReset();
    notices.clear();
    assertWorkAfter(MINUTE, watcher, "cleared", "checked");
  }

  @Test
  void theReportOfABackupHasItsNotes() throws Exception {
    app.jobs().backup(Optional.empty());
    world.create(World.WAL);
    assertWorkAfter(HOUR, watcher(0, HOUR), "backed_up");
    assertThat(last.message()).startsWith("Backed up /data/app.db. ").contains("walguard restore");
  }
}
