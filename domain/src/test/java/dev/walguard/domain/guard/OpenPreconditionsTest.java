package dev.walguard.domain.guard;

import static dev.walguard.domain.World.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.App;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.World;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OpenPreconditionsTest extends GuardTestBase {
  enum Door {
    OPEN,
    CHECK,
    ATTACH,
    READ_CHECK
  }

  @ParameterizedTest
  @EnumSource
  void noOpenSucceedsWhileADeletedWalIsHeld(Door door) throws Exception {
    world.create(World.WAL + World.NOTES);
    world.outsider().run(World.note("held"));
    world.deleteSidecars();
    Map<Path, String> before = disk.snapshot(db.folder());

    assertThat(assertRefused(Cause.DELETED_WAL, () -> checkOpen(door)))
        .hasMessageContaining("(outsider) still holds a deleted " + db.wal());
    assertThat(disk.snapshot(db.folder())).isEqualTo(before);
    assertThat(app.guards.isOpen(db.main())).isFalse();
    assertThat(app.openFiles()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void nobodyOpensADatabaseThatIsHaltedInThisProcess(Door door) throws Exception {
    inWalMode();
    world.deleteSidecars();

    assertRefused(Cause.DELETED_WAL, () -> checkOpen(door));
    assertThat(disk.exists(db.wal())).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void nobodyReadsAFileThatIsHalfCheckpointedFromALostWal(Door door) throws Exception {
    loseWalDuringCheckpoint();
    Map<Path, String> before = world.files();

    assertRefused(Cause.DELETED_WAL, () -> checkOpen(door));
    assertThat(world.files()).isEqualTo(before);
  }

  @Test
  void aWriterMayOpenAHalfCheckpointedFileBecauseItReplaysTheWal() throws Exception {
    loseWalDuringCheckpoint();

    app.get(OpenPreconditions.class).check(db.main(), OpenMode.WRITE);
    assertThat(disk.exists(db.wal())).isFalse();

    app.get(ConnectionRegistrar.class).beforeAttach(db.main(), true, event -> {});
    assertThat(world.bodies()).hasSize(12);
  }

  @ParameterizedTest
  @EnumSource(names = "READ_CHECK", mode = EnumSource.Mode.EXCLUDE)
  void filesThatCannotBeCheckedAreNotTakenForSound(Door door) throws Exception {
    world.create(World.NOTES);
    app.program.fail("FileLookup.identity", BROKEN);

    assertThat(assertRefused(Cause.IO, () -> checkOpen(door)))
        .hasMessageContaining(db.main() + " could not be checked")
        .hasCause(BROKEN);
  }

  @Test
  void aRefusedOpenIsAnnouncedUnderTheRealPathAndACheckIsNot() throws Exception {
    Path alias = Path.of("/alias.db");
    disk.symlink(alias, db.main());
    disk.write(db.wal(), new byte[] {1});
    List<Event> heard = new ArrayList<>();

    assertRefused(
        Cause.CORRUPT, () -> app.get(OpenPreconditions.class).check(alias, OpenMode.READ));
    assertRefused(
        Cause.CORRUPT,
        () -> app.get(ConnectionRegistrar.class).register(db, OpenMode.READ, heard::add));

    assertThat(heard)
        .isEqualTo(app.events)
        .extracting(Event::type, Event::database, Event::cause)
        .containsExactly(tuple(Event.Type.REFUSED, db.main(), Optional.of(Cause.CORRUPT)));
  }

  @ParameterizedTest
  @CsvSource({
    "-wal, -1, is missing",
    "-wal, 0, is empty",
    "-wal, 512, has no SQLite header",
    "-journal, -1, is missing",
    "-journal, 0, is empty",
    "-journal, 512, has no SQLite header"
  })
  void aSidecarThatSqliteWouldDeleteStopsEvenAReader(String sidecar, int mainSize, String state)
      throws Exception {
    if (mainSize >= 0) {
      disk.write(db.main(), new byte[mainSize]);
    }
    disk.write(sidecarState(sidecar), new byte[] {1});
    Map<Path, String> before = world.files();

    assertThat(assertRefused(Cause.CORRUPT, () -> app.open(OpenMode.READ)))
        .hasMessageContaining(
            db.main() + " " + state + ", and " + sidecarState(sidecar) + " beside it holds data");
    assertThat(world.files()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-wal", "-journal"})
  void anEmptySidecarIsNotStranded(String sidecar) throws Exception {
    disk.write(sidecarState(sidecar), new byte[0]);

    assertThat(stranded()).isEmpty();
  }

  @Test
  void theJournalOfAFirstTransactionHoldsNothingToLose() throws Exception {
    disk.write(db.main(), new byte[0]);
    disk.write(db.journal(), FakeFormats.journal(false, Bytes.NONE, 512, new BitSet()));

    assertThat(stranded()).isEmpty();
  }

  @Test
  void aJournalWhoseWriterIsAtWorkIsNotStranded() throws Exception {
    world.outsider().begin();
    disk.write(db.journal(), new byte[] {1});

    assertThat(stranded()).isEmpty();
  }

  @Test
  void aJournalThatCannotBeReadMayHoldData() throws Exception {
    disk.write(db.journal(), new byte[] {1});
    disk.chmod(db.journal(), false, false);

    assertThat(stranded().orElseThrow()).hasMessageContaining(db.journal() + " beside it");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aJournalThatGoesAwayDuringTheCheckIsNotStranded(int opening) throws Exception {
    disk.write(db.journal(), new byte[] {1});
    app.program.before("OpenFiles.open", opening, () -> disk.delete(db.journal()));

    assertThat(stranded()).isEmpty();
  }

  @Test
  void aDatabaseThatIsCreatedDuringTheCheckStrandsNothing() throws Exception {
    disk.write(db.wal(), new byte[] {1});
    app.program.before("FileLookup.size", 1, () -> world.create(World.WAL + World.NOTES));

    assertThat(stranded()).isEmpty();
  }

  @Test
  void whereNothingCanBeProtectedThereIsOnlyReading() throws Exception {
    world.create(World.NOTES + World.note("a"));
    app.program.whyUnprotected = Optional.of("there is no native code");

    assertThat(assertRefused(Cause.IO, app::open))
        .hasMessageContaining("cannot be protected here: there is no native code");
    assertThat(app.open(OpenMode.READ).rows("notes")).containsExactly("1|a");
  }

  @ParameterizedTest
  @CsvSource({"'', true", "'', false", "-wal, true", "-shm, true", "-journal, true"})
  void aFileThatCannotBeWrittenIsNamedWithItsFix(String suffix, boolean writeProtected)
      throws Exception {
    world.create(World.NOTES);
    if (!suffix.isEmpty()) {
      disk.write(sidecarState(suffix), new byte[0]);
    }
    disk.chmod(sidecarState(suffix), writeProtected, !writeProtected);

    assertThat(assertRefused(Cause.READ_ONLY, app::open))
        .hasMessageContaining(
            sidecarState(suffix) + " belongs to app, has mode " + (writeProtected ? 440 : 240))
        .hasMessageContaining("run: chmod u+rw " + MessageText.quoted(sidecarState(suffix)));
  }

  @Test
  void anotherUsersFileNeedsANewOwner() throws Exception {
    world.create(World.NOTES);
    app.program.hook(
        call ->
            call.name().equals("FileLookup.access")
                ? new FileLookup.Access(true, false, "root", "ann")
                : call.proceed());

    assertThat(app.get(Permissions.class).obstacles(db, false))
        .containsExactly(
            db.main()
                + " belongs to root, has mode 640, and cannot be written by ann. To fix that, run: sudo chown ann "
                + MessageText.quoted(db.main()));
  }

  @Test
  void theFolderHasToBeWritableOnlyWhereSqliteMustCreateAFileInIt() throws Exception {
    world.create(World.WAL + World.NOTES);
    disk.chmod(db.folder(), true, false);
    assertThat(app.get(Permissions.class).obstacles(db, true))
        .singleElement()
        .asString()
        .startsWith(db.folder() + " belongs to");
    assertThat(app.get(Permissions.class).obstacles(db, false)).isEmpty();

    disk.chmod(db.folder(), true, true);
    connectedOutsider();
    disk.chmod(db.folder(), true, false);
    assertThat(app.get(Permissions.class).obstacles(db, true)).isEmpty();
  }

  @Test
  void aReadOnlyMountIsNamedInPlaceOfItsFiles() throws Exception {
    world.create(World.NOTES);
    disk.mount = Optional.of(new Mounts.Mount("ext4", true));
    disk.chmod(db.main(), true, false);

    assertThat(assertRefused(Cause.READ_ONLY, app::open))
        .hasMessageContaining("is on a read-only mount")
        .hasMessageNotContaining("chmod");
  }

  @Test
  void rightsAreCheckedForEveryWriterAndForNoReader() throws Exception {
    inWalMode();
    disk.chmod(db.main(), true, false);

    assertRefused(Cause.READ_ONLY, app::open);
    assertThatCode(() -> app.get(OpenPreconditions.class).check(db.main(), OpenMode.READ))
        .doesNotThrowAnyException();
  }

  private Optional<Refusal> stranded() throws IOException {
    return app.get(StrandedSidecars.class).find(db);
  }

  private void loseWalDuringCheckpoint() throws Exception {
    world.create(World.WAL + World.NOTES);
    App earlier = world.app();
    App.Guarded connection = earlier.open();
    connection.write(World.notes(1, 12));
    connection.engine().checkpoint(2);
    earlier.state();
    world.deleteSidecars();
    earlier.program.kill();
  }

  private void checkOpen(Door door) throws Exception {
    switch (door) {
      case OPEN -> app.open(OpenMode.READ);
      case CHECK -> app.get(OpenPreconditions.class).check(db.main(), OpenMode.READ);
      case ATTACH -> app.get(ConnectionRegistrar.class).beforeAttach(db.main(), false, event -> {});
      case READ_CHECK -> app.get(OpenPreconditions.class).checkReading(db);
    }
  }
}
