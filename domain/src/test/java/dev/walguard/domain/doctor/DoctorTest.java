package dev.walguard.domain.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.Setback;
import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DoctorTest extends RepairCase {
  private static final long MIB = 1 << 20;

  private Diagnosis diagnose(Finding.Kind... kinds) throws Exception {
    Map<Path, String> before = disk.snapshot(Path.of("/"));
    Diagnosis diagnosis = app.diagnose();
    assertThat(disk.snapshot(Path.of("/"))).as("looking is harmless").isEqualTo(before);
    assertThat(diagnosis.findings()).extracting(Finding::kind).containsExactly(kinds);
    return diagnosis;
  }

  private String command(String verb) {
    return MessageText.command(verb, db.main());
  }

  private Program walHolder() throws IOException {
    world.create(World.WAL + World.NOTES);
    Program gateway = world.machine.start("gateway");
    gateway.connect(db.main()).run(World.note("held"));
    return gateway;
  }

  private void walOfSize(long size) throws IOException {
    notes(1);
    stub("FileLookup.size", call -> call.arguments().contains(db.wal()) ? size : call.proceed());
  }

  @Test
  void healthyDatabaseIsDescribed() throws Exception {
    walHolder();
    freeSpace(100 * MIB);

    Diagnosis diagnosis = diagnose();

    assertThat(diagnosis.checked()).isTrue();
    assertThat(diagnosis.walMode()).isTrue();
    assertThat(diagnosis.size()).isEqualTo(1024);
    assertThat(diagnosis.walSize()).isEqualTo(disk.read(db.wal()).length);
    assertThat(diagnosis.pageSize()).hasValue(512);
    assertThat(diagnosis.fileSystem()).contains("ext4");
    assertThat(diagnosis.freeSpace()).hasValue(100 * MIB);
    assertThat(diagnosis.holders().holders()).hasSize(3);
    assertThat(diagnosis.nextCommand()).isEmpty();
  }

  @Test
  void losslessDamageIsReferredToRepairAndProblemsComeFirst() throws Exception {
    staleIndex("");
    disk.mount = Optional.empty();

    assertThat(diagnose(Finding.Kind.INDEX, Finding.Kind.UNCHECKED).nextCommand())
        .contains(command("repair"));
  }

  @Test
  void lossyDamageIsReferredToADryRun() throws Exception {
    lostLeaf();

    assertThat(diagnose(Finding.Kind.TABLE).nextCommand())
        .contains(command("repair") + " --dry-run");
  }

  @Test
  void holderOfADeletedWalIsNamedOnceAndMustNotBeStopped() throws Exception {
    walHolder();
    world.deleteSidecars();

    Diagnosis diagnosis = diagnose(Finding.Kind.DELETED_WAL);

    assertThat(diagnosis.findings().get(0).message())
        .contains("gateway", db.wal().toString(), "do not stop it");
    assertThat(diagnosis.nextCommand()).contains(command("rescue"));
  }

  @Test
  void holderOfOnlyADeletedIndexIsToBeStoppedWhoeverHoldsTheWal() throws Exception {
    walHolder();
    world.machine.start("viewer").open(db.shm(), true);
    world.deleteSidecars();

    assertThat(
            diagnose(Finding.Kind.DELETED_WAL, Finding.Kind.DELETED_WAL)
                .findings()
                .get(1)
                .message())
        .contains("viewer", db.shm().toString(), "Stop it before");
  }

  @Test
  void splitThatOnlyLocksShowIsReported() throws Exception {
    walHolder().hidden = true;
    world.deleteSidecars();

    assertThat(
            diagnose(Finding.Kind.DELETED_WAL, Finding.Kind.UNCHECKED, Finding.Kind.UNCHECKED)
                .findings()
                .get(0)
                .message())
        .contains("Run this command again as root");
  }

  @Test
  void fileReplacedUnderAHolderIsReported() throws Exception {
    walHolder();
    disk.delete(db.main());
    world.create(World.WAL + World.NOTES);

    assertThat(diagnose(Finding.Kind.REPLACED).healthy()).isFalse();
  }

  @Test
  void retiredGenerationThatIsDueIsReferredToRescue() throws Exception {
    world.create(World.WAL + World.NOTES);
    retireGeneration();

    Diagnosis diagnosis = diagnose(Finding.Kind.CAPTURE_WAITING);

    assertThat(diagnosis.findings().get(0).message())
        .contains("1 commit")
        .endsWith(
            "The database lacks that data. To bring the data back, run: " + command("rescue"));
    assertThat(diagnosis.nextCommand()).contains(command("rescue"));
  }

  @Test
  void oneThatMayBeUnwantedIsLeftToTheUser() throws Exception {
    world.create(World.WAL + World.NOTES);
    retireGeneration();
    world.outsideWrites(World.note("since"));

    Diagnosis diagnosis = diagnose(Finding.Kind.CAPTURE_WAITING);

    assertThat(diagnosis.findings().get(0).message())
        .contains("To add them to the database, run: " + command("rescue") + " --generation");
    assertThat(diagnosis.nextCommand()).isEmpty();
  }

  @Test
  void capturesThatCannotBeListedAreNoted() throws Exception {
    notes(1);
    disk.chmod(disk.folder(db.sideFolder().resolve("captures")), false, false);

    assertThat(diagnose(Finding.Kind.UNCHECKED).findings().get(0).message())
        .startsWith("Could not look for saved WALs and databases");
  }

  @Test
  void missingFileThatLeftNothingIsBadInput() {
    world.machine.start("hidden").hidden = true;

    assertThat(World.assertRefused(Cause.IO, app::diagnose).setback()).isEqualTo(Setback.BAD_INPUT);
  }

  @Test
  void missingFileWithABackupIsReferredToRestore() throws Exception {
    notes(1);
    backUp();
    disk.delete(db.main());

    Diagnosis diagnosis = diagnose(Finding.Kind.EMPTIED, Finding.Kind.MISSING, Finding.Kind.BACKUP);

    assertThat(diagnosis.checked()).isFalse();
    assertThat(diagnosis.nextCommand()).contains(command("restore"));
  }

  @Test
  void missingFileWhoseWalIsStillThereIsToBePutBack() throws Exception {
    walHolder().kill();
    disk.delete(db.main());

    assertThat(diagnose(Finding.Kind.STRANDED_SIDECAR).findings().get(0).message())
        .contains("Put the file back");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fileThatIsNoDatabaseIsReferredToRestoreOnlyWithABackup(boolean backup) throws Exception {
    notes(1);
    if (backup) {
      backUp();
    }
    disk.write(db.main(), new byte[2048]);

    Diagnosis diagnosis = diagnose(Finding.Kind.NOT_A_DATABASE);

    assertThat(diagnosis.checked()).isTrue();
    assertThat(diagnosis.pageSize()).isEmpty();
    assertThat(diagnosis.nextCommand())
        .isEqualTo(Optional.of(command("restore")).filter(next -> backup));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void emptyFileIsAProblemOnlyIfItHadTables(boolean backedUp) throws Exception {
    notes(1);
    if (backedUp) {
      backUp();
    }
    disk.truncate(db.main(), 0);

    Diagnosis diagnosis =
        backedUp
            ? diagnose(Finding.Kind.EMPTIED, Finding.Kind.BACKUP)
            : diagnose(Finding.Kind.EMPTY);

    assertThat(diagnosis.healthy()).isEqualTo(!backedUp);
    assertThat(diagnosis.nextCommand().isPresent()).isEqualTo(backedUp);
  }

  @ParameterizedTest
  @CsvSource({"/data/app.db, NOTE", "/data, PROBLEM"})
  void missingRightsAreAProblemOnlyIfTheFileIsMeantForWriting(Path path, Finding.Severity severity)
      throws Exception {
    notes(1);
    disk.chmod(path, true, false);

    assertThat(diagnose(Finding.Kind.PERMISSIONS).findings().get(0).severity()).isEqualTo(severity);
  }

  @Test
  void secondNameIsNoted() throws Exception {
    notes(1);
    disk.link(db.main(), NEW);

    assertThat(diagnose(Finding.Kind.HARD_LINKED).findings().get(0).message()).contains("2 names");
  }

  @Test
  void networkFileSystemIsNotedOnlyInWalMode() throws Exception {
    disk.mount = Optional.of(new Mounts.Mount("nfs4", false));
    notes(1);
    diagnose();
    world.create(World.WAL + World.NOTES);

    assertThat(diagnose(Finding.Kind.FILE_SYSTEM).findings().get(0).message())
        .contains("WAL mode on nfs4");
  }

  @Test
  void volumeThatWillNotSayIsNoted() throws Exception {
    notes(1);
    disk.mount = Optional.empty();
    disk.capacity = -1;

    Diagnosis diagnosis = diagnose(Finding.Kind.UNCHECKED, Finding.Kind.UNCHECKED);

    assertThat(diagnosis.healthy()).isTrue();
    assertThat(diagnosis.freeSpace()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "256, 0, 1000, 0, ''",
    "256, 1, 1000, 0, large_wal",
    "0, 0, 64, 0, ''",
    "0, 0, 64, -1, low_space",
    "100, 0, 100, -1, low_space"
  })
  void largeWalAndLowSpaceAreNotedBeyondTheirLimits(
      long walMib, long walBytes, long freeMib, long freeBytes, String note) throws Exception {
    walOfSize(walMib * MIB + walBytes);
    freeSpace(freeMib * MIB + freeBytes);

    assertThat(
            app.get(EnvironmentCheck.class).volumeFindings(db, true).stream()
                .map(finding -> finding.kind().code())
                .collect(Collectors.joining()))
        .isEqualTo(note);
  }

  @Test
  void walThatWasTruncatedWhileInUseIsReferredToRescue() throws Exception {
    walHolder();
    disk.truncate(db.wal(), 0);
    assertThat(diagnose(Finding.Kind.DAMAGED_WAL).nextCommand()).contains(command("rescue"));
  }
}
