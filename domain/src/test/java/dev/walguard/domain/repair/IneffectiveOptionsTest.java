package dev.walguard.domain.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.RepairReport;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a repair or recovery names exactly the options that made no difference. */
class IneffectiveOptionsTest extends RepairCase {
  private static final Path SOURCE = TEMPORARY.resolve("source.db");

  private static List<String> notesOf(RepairReport report) {
    return report.findings().stream()
        .filter(finding -> finding.kind() == Finding.Kind.NO_EFFECT)
        .map(Finding::message)
        .toList();
  }

  private List<String> notesOfRepair(ImmutableRepairOptions.Builder options) throws Refusal {
    return notesOf(app.jobs(options.build()).repair());
  }

  private void sourceWithNotes(int count) throws IOException {
    disk.write(SOURCE, bytesOf(World.NOTES + World.notes(1, count)));
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void consentAndForceAreNotNeededForALosslessRepair(boolean dryRun, boolean damaged)
      throws Exception {
    notes(3);
    if (damaged) {
      staleIndex("");
    }

    assertThat(notesOfRepair(options().acceptLoss(true).force(true).dryRun(dryRun)))
        .containsExactly(
            "--accept-loss had no effect: nothing is lost.",
            "--force had no effect: no earlier failures stood in the way.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void optionsThatARepairNeededGetNoNote(boolean dryRun) throws Exception {
    lostLeaf();
    RepairAttemptLimit attempts =
        app.get(RepairAttemptLimit.Factory.class).create(db, Disk.OWNER, new ArrayBytes(content()));
    for (int attempt = 0; attempt < 3; attempt++) {
      attempts.recordFailure();
    }

    assertThat(
            notesOfRepair(options().acceptLoss(true).force(true).workDir(TEMPORARY).dryRun(dryRun)))
        .isEmpty();
  }

  @Test
  void aRecoveryNeedsNeitherConsentNorAWorkFolder() throws Exception {
    lostLeaf();

    assertThat(
            notesOf(app.jobs(options().acceptLoss(true).workDir(TEMPORARY).build()).recover(NEW)))
        .containsExactly(
            "--accept-loss had no effect: writing a new file does not need it.",
            "--work-dir had no effect: a recovery works in the folder of its output.");
  }

  @Test
  void aSchemaFileHasNoEffectOnOtherDamage() throws Exception {
    staleIndex("");
    sourceWithNotes(0);

    assertThat(notesOfRepair(options().schemaFrom(SOURCE)))
        .singleElement()
        .asString()
        .startsWith("--schema-from had no effect");
  }

  @Test
  void aSchemaFileGetsNoNoteWhenTheHeaderIsDamaged() throws Exception {
    notes(3);
    header(header -> header.magic(false));
    sourceWithNotes(0);

    assertThat(notesOfRepair(options().schemaFrom(SOURCE))).isEmpty();
  }

  @Test
  void aBackupThatSuppliesRowsIsReportedAndGetsNoNote() throws Exception {
    lostLeaf();
    sourceWithNotes(12);

    RepairReport report = app.jobs(options().fillFrom(SOURCE).acceptLoss(true).build()).repair();

    assertThat(notesOf(report)).isEmpty();
    assertThat(report.backup()).contains(SOURCE);
    assertThat(world.bodies()).isEqualTo(bodies(1, 12));
  }

  @Test
  void aBackupDoesNotBringBackDeletedRowsAndTheNoteSaysWhatDoes() throws Exception {
    notes(3);
    sourceWithNotes(12);

    assertThat(notesOfRepair(options().fillFrom(SOURCE)))
        .singleElement()
        .asString()
        .startsWith("--fill-from had no effect: no row was taken from " + SOURCE)
        .endsWith("walguard restore /data/app.db --from " + SOURCE);
  }

  @Test
  void aBackupThatLacksTheLostRowsIsSaidToHaveNoneOfThem() throws Exception {
    lostLeaf();
    sourceWithNotes(2);

    assertThat(notesOfRepair(options().fillFrom(SOURCE)))
        .singleElement()
        .asString()
        .endsWith("It only replaces rows on destroyed pages, and had none of those.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/data/app.db", "/data/missing.db"})
  void noRestoreIsSuggestedFromTheDatabaseItselfOrAMissingFile(Path source) throws Exception {
    notes(3);

    assertThat(notesOfRepair(options().fillFrom(source)))
        .singleElement()
        .asString()
        .endsWith("That file does not exist, or is the database itself.");
  }

  @Test
  void aBackupThatCannotBeLookedUpCostsOnlyTheAdviceToRestoreIt() throws Exception {
    notes(3);
    sourceWithNotes(12);
    stub(
        "FileLookup.stat",
        call -> {
          if (call.arguments().contains(SOURCE)) {
            throw new AccessDeniedException(SOURCE.toString());
          }
          return call.proceed();
        });

    assertThat(notesOfRepair(options().fillFrom(SOURCE)))
        .singleElement()
        .asString()
        .doesNotContain("walguard restore");
  }
}
