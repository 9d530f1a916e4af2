package dev.walguard.domain.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests what a diagnosis says about saved copies and WALs, and which rescue it suggests. */
class SavedFindingsTest extends RepairCase {
  private final String rescue = MessageText.command("rescue", db.main());

  private ImmutableCaptureManifest.Builder manifest(Cause cause) throws IOException {
    return CaptureManifest.builder()
        .time(world.machine.now())
        .cause(cause.code())
        .witnessed(true)
        .main(FileStamp.of(app.get(FileLookup.class).stat(db.main()).orElseThrow()))
        .salts(0)
        .frames(0)
        .commits(0);
  }

  private void capture(CaptureManifest manifest, Optional<Bytes> main) throws IOException {
    app.get(CaptureStore.class)
        .save(db.sideFolder(), db, Disk.OWNER, manifest, Bytes.NONE, main, older -> false);
  }

  private void deleteAfterSaving() throws IOException {
    capture(
        manifest(Cause.REPLACED).expires(world.machine.now().plus(Duration.ofDays(7))).build(),
        Optional.of(new ArrayBytes(content())));
    disk.delete(db.main());
  }

  @Test
  void savedCopyOfADeletedDatabaseIsPreferredToItsBackup() throws Exception {
    notes(1);
    backUp();
    deleteAfterSaving();
    Diagnosis diagnosis = app.diagnose();
    assertThat(diagnosis.findings())
        .filteredOn(Finding::isProblem)
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.CAPTURE_WAITING, Finding.Kind.EMPTIED, Finding.Kind.MISSING);
    assertThat(diagnosis.findings().get(1).message())
        .endsWith("can still be rescued. Run: " + rescue);
    assertThat(diagnosis.nextCommand()).contains(rescue);
  }

  @Test
  void expiringCopyOfADatabaseThatWasCreatedAgainIsOnlyNoted() throws Exception {
    notes(1);
    deleteAfterSaving();
    disk.write(db.main(), new byte[0]);
    Diagnosis diagnosis = app.diagnose();
    assertThat(diagnosis.findings())
        .extracting(Finding::kind)
        .contains(Finding.Kind.CAPTURE_WAITING);
    assertThat(diagnosis.healthy()).isTrue();
    assertThat(diagnosis.nextCommand()).isEmpty();
  }

  @Test
  void walThatLostItsFramesIsReferredToRescueWithoutAPromiseOfRows() throws Exception {
    notes(1);
    backUp();
    world.outsideWrites("DROP TABLE notes");
    capture(manifest(Cause.DELETED_WAL).lostFrames(2).build(), Optional.empty());
    Diagnosis diagnosis = app.diagnose();
    assertThat(diagnosis.findings())
        .filteredOn(Finding::isProblem)
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.DAMAGED_WAL, Finding.Kind.EMPTIED);
    assertThat(diagnosis.findings().get(1).message()).contains("There is a backup from before");
    assertThat(diagnosis.nextCommand()).contains(rescue);
  }
}
