package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueReport.Outcome;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how a rescue puts a saved database back at a path that has none. */
class DeletedDatabaseRestoreTest extends RetiredWalTestBase {
  private byte[] wal;

  @BeforeEach
  void writeAWal() throws IOException {
    create(TWO_TABLES);
    wal = wal(World.note("a"));
  }

  private ImmutableCaptureManifest.Builder deleted() throws IOException {
    return seen().cause("replaced").born(1);
  }

  private void saveAndDelete(ImmutableCaptureManifest.Builder manifest) throws IOException {
    captureWithMain(wal, manifest);
    disk.delete(db.main());
  }

  private Ownership ownerOf(Path path) throws IOException {
    return app.get(FileLookup.class).stat(path).orElseThrow().ownership();
  }

  @Test
  void itIsAnnouncedAndTheCaptureIsRemoved() throws Exception {
    saveAndDelete(deleted());

    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
    assertThat(eventMessages(Event.Type.RESTORED))
        .containsExactly("Put the deleted database /data/app.db back.");
    assertThat(states()).isEmpty();
    assertThat(ownerOf(db.main())).isEqualTo(Disk.OWNER);
  }

  @Test
  void aDeletedFolderComesBackWithTheRecordedOwners() throws Exception {
    Ownership file = new Ownership(7, 8, 0660);
    Ownership folder = new Ownership(7, 9, 0750);
    CaptureManifest manifest =
        WalCapturer.describe(deleted().owner(file).addFolders(folder), log(wal));
    Bytes main = new ArrayBytes(disk.read(db.main()));
    disk.delete(db.folder());
    app.get(CaptureLocator.class)
        .save(db, Disk.OWNER, manifest, new ArrayBytes(wal), Optional.of(main));

    app.rescue();

    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
    assertThat(ownerOf(db.main())).isEqualTo(file);
    assertThat(ownerOf(db.folder())).isEqualTo(folder);
    assertThat(disk.list(World.HOME.resolve("saved"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theNewestComesBackUnlessAnotherIsNamed(boolean named) throws Exception {
    saveAndDelete(deleted());
    create(World.NOTES);
    captureWithMain(wal(World.note("newest")), deleted().born(2));
    disk.delete(db.main());

    rescue(RepairOptions.defaults(), named ? new String[] {name(wal)} : new String[0]);

    assertThat(world.bodies()).isEqualTo(named ? List.of("n001", "n002", "a") : List.of("newest"));
  }

  @Test
  void anUnknownNamePutsNothingBack() throws Exception {
    saveAndDelete(deleted());

    assertThatThrownBy(() -> app.rescue("beef"))
        .hasMessageContaining("no saved WAL or database called beef");
    assertThat(disk.exists(db.main())).isFalse();
  }

  @Test
  void aWalLeftAtThePathAddsItsLaterCommits() throws Exception {
    byte[] longer = continued(wal, World.note("later"));
    saveAndDelete(deleted());
    disk.write(db.wal(), longer);

    app.rescue();

    assertThat(world.bodies()).containsExactly("n001", "n002", "a", "later");
  }

  @Test
  void anEmptyFileAtThePathGivesWayEvenIfAProgramReadsIt() throws Exception {
    saveAndDelete(deleted());
    disk.write(db.main(), new byte[0]);
    world.machine.start("viewer").open(db.main(), false);

    app.rescue();

    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
  }

  @Test
  void anEmptyFileThatAProgramCanWriteToIsNotReplaced() throws Exception {
    saveAndDelete(deleted());
    disk.write(db.main(), new byte[0]);
    world.outsider();

    World.assertRefused(Cause.LOCKED, app::rescue);
    assertThat(disk.read(db.main())).isEmpty();
  }

  @Test
  void aDatabaseThatIsCreatedMeanwhileIsNotReplaced() throws Exception {
    saveAndDelete(deleted());
    app.program.before("Scratch.copyOf", 1, () -> create(World.NOTES + World.note("new")));

    World.assertRefused(Cause.REPLACED, app::rescue);
    assertThat(world.bodies()).containsExactly("new");
  }

  @Test
  void theHeadroomIsKeptFree() throws Exception {
    saveAndDelete(deleted());
    disk.capacity = disk.used() + 100_000;

    World.assertRefused(
        Cause.DISK_FULL, () -> rescue(RepairOptions.builder().headroom(100_000).build()));
    assertThat(disk.exists(db.main())).isFalse();
  }

  @Test
  void aFolderThatCannotBeWrittenIsRefusedWithItsFix() throws Exception {
    saveAndDelete(deleted());
    disk.chmod(db.folder(), true, false);

    assertThat(World.assertRefused(Cause.READ_ONLY, app::rescue))
        .hasMessageEndingWith("chmod u+rw /data");
  }

  @Test
  void aCaptureOfARunningProgramMayLackItsLastCommits() throws Exception {
    saveAndDelete(deleted().stillHeld(true));

    assertThat(app.rescue().findings())
        .filteredOn(Finding::isProblem)
        .singleElement()
        .asString()
        .contains("If the program committed anything after this time");
  }

  @Test
  void commitsThatTheSavedWalHadLostAreAProblem() throws Exception {
    saveAndDelete(deleted().lostFrames(2));

    assertThat(app.rescue().findings())
        .filteredOn(Finding::isProblem)
        .singleElement()
        .asString()
        .contains("truncated");
  }
}
