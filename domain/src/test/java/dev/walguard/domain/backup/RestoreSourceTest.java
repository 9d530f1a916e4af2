package dev.walguard.domain.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.Jobs;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.IntegrityChecker;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests what a restore refuses, and what it says about the backup that it uses. */
class RestoreSourceTest extends RepairCase {
  private static final String NO_TABLES = "PRAGMA user_version = 1";

  private List<Finding> notesOfRestoring(String script, Jobs jobs) throws Exception {
    disk.write(NEW, bytesOf(script));
    return jobs.restore(Optional.of(NEW)).notes();
  }

  private Path doubtfulBackup() throws Exception {
    notes(2);
    stub(
        "IntegrityChecker.inspect",
        call -> complaint(IntegrityChecker.Topic.ROUNDING, "by_price", "rounded"));
    return app.jobs().backup(Optional.empty()).copy();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void backupThatSharesNoTableWithTheFileOrItsSchemaMapIsNoted(boolean emptied) throws Exception {
    notes(1);
    if (emptied) {
      rememberSchema();
      disk.truncate(db.main(), 0);
    }
    assertThat(notesOfRestoring("CREATE TABLE other(a)", dryRun()))
        .first()
        .asString()
        .contains("shares no table");
    assertThat(notesOfRestoring(World.NOTES, dryRun())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sourceWithoutTablesIsRefusedWithABetterBackupIfThereIsOne(boolean backedUp)
      throws Exception {
    notes(1);
    String next =
        backedUp
            ? MessageText.command("restore", db.main(), "--from", backUp())
            : MessageText.command("restore", db.main(), "--from", NEW, "--accept-loss");
    assertThat(refusedUnchanged(Cause.CORRUPT, () -> notesOfRestoring(NO_TABLES, app.jobs())))
        .hasMessageContainingAll("has no tables", next);
  }

  @Test
  void sourceWithoutTablesIsRestoredIfTheLossIsAccepted() throws Exception {
    notes(1);
    assertThat(notesOfRestoring(NO_TABLES, app.acceptingLoss()))
        .extracting(Finding::kind, Finding::isProblem)
        .containsExactly(tuple(Finding.Kind.BACKUP, true));
    assertThat(world.tables().names()).isEmpty();
  }

  @Test
  void acceptingLossHasNoEffectOnASourceWithTables() throws Exception {
    notes(1);
    assertThat(notesOfRestoring(World.NOTES, app.acceptingLoss()))
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.NO_EFFECT);
    assertThat(app.eventTypes()).containsExactly(Event.Type.RESTORED);
  }

  @Test
  void doubtfulBackupComesWithTheCommandForAnotherThatIsVerified() throws Exception {
    notes(1);
    Path verified = backUp();
    doubtfulBackup();
    assertThat(dryRun().restore(Optional.empty()).notes().get(1).message())
        .contains("is doubtful")
        .endsWith(MessageText.command("restore", db.main(), "--from", verified));
    assertThat(dryRun().restore(Optional.of(verified)).notes().get(1).message())
        .contains("is doubtful")
        .doesNotContain("--from");
  }

  @Test
  void doubtfulBackupThatCanBeVerifiedNowIsOnlyNoted() throws Exception {
    doubtfulBackup();
    stub("IntegrityChecker.inspect", Program.Call::proceed);
    assertThat(dryRun().restore(Optional.empty()).notes())
        .singleElement()
        .asString()
        .contains("NOTE", "has been verified now");
  }

  @Test
  void heldBackupIsMentionedUnlessTheUserNamedASource() throws Exception {
    notes(4);
    Path held = backUp();
    notes(1);
    Path newest = backUp();
    assertThat(dryRun().restore(Optional.empty()).notes().get(0).message())
        .contains(held.toString());
    assertThat(dryRun().restore(Optional.of(newest)).notes()).isEmpty();
  }
}
