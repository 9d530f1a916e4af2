package dev.walguard.domain.guard;

import static dev.walguard.domain.World.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how a connection gets out of the halt of a damaged database, and which file is halted. */
class ConnectionGuardTest extends GuardTestBase {
  @Test
  void theApplicationMayRepairADamagedDatabaseButNotALostOne() throws Exception {
    App.Guarded connection = inWalMode();
    ConnectionGuard guard = connection.connectionGuard();
    assertThat(guard.haltedAsCorrupt()).isFalse();
    connection.failed(Cause.CORRUPT);

    guard.beforeWriteDespiteDamage(connection.engine());

    assertThat(guard.haltedAsCorrupt()).isTrue();
    world.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> guard.beforeWriteDespiteDamage(connection.engine()));
  }

  @Test
  void aRepairByTheApplicationLiftsTheHaltOnlyIfItWorked() throws Exception {
    App.Guarded connection = onDamagedFile();
    connection.failed(Cause.CORRUPT);
    connection.connectionGuard().liftHaltIfSound(connection.engine());
    assertThat(app.eventTypes()).containsExactly(Event.Type.HALTED);
    disk.patch(db.main(), 0, Tables.of(World.NOTES + World.notes(1, 2)).sheets().bytes());

    connection.connectionGuard().liftHaltIfSound(connection.engine());
    connection.connectionGuard().liftHaltIfSound(connection.engine());

    assertThat(app.eventTypes()).containsExactly(Event.Type.HALTED, Event.Type.RESUMED);
  }

  @Test
  void aNewSchemaMakesTheNextWriteCheckForDamageAgain() throws Exception {
    App.Guarded connection = inWalMode();
    connection.failed(Cause.CORRUPT);
    assertRefused(Cause.CORRUPT, () -> connection.write(World.note("b")));
    world.outsideWrites(World.BY_BODY);

    connection.write(World.note("c"));

    assertThat(world.bodies()).containsExactly("a", "c");
  }

  @ParameterizedTest
  @CsvSource({
    "sound, true, false",
    "damaged, true, true",
    "unreadable, true, true",
    "sound, false, true"
  })
  void aMalformedSchemaMayBeThatOfAnAttachedFile(String file, boolean attached, boolean halted)
      throws Exception {
    App.Guarded connection = file.equals("damaged") ? onDamagedFile() : inJournalMode();
    if (file.equals("unreadable")) {
      app.program.fail("IntegrityChecker.inspect", BROKEN);
    }
    Path malformed = db.folder().resolve("attached.db");
    disk.write(malformed, Tables.of(World.NOTES).sheets().set(1, Sheet.ZEROED).bytes());
    Engine failing = app.program.connect(malformed);
    failing.hasOtherFiles = attached;

    connection.connectionGuard().afterFailure(Cause.CORRUPT, false, failing);

    assertThat(connection.connectionGuard().haltedAsCorrupt()).isEqualTo(halted);
  }

  @Test
  void aLockThatCannotBeCheckedRefusesTheCommitAndDistrustsTheCache() throws Exception {
    App.Guarded connection = inWalMode();
    WriteLockTracker lock = connection.connectionGuard().lock();
    connection.engine().begin();
    lock.afterLocking(WriteLockTracker.Claim.CERTAIN, connection.engine());
    app.program.fail("OpenFile.lockedByThisProcess", BROKEN);

    assertRefused(Cause.IO, lock::beforeCommit);
    assertThat(lock.hasStaleCache()).isTrue();
  }

  @Test
  void aConnectionThatJoinsAKnownWalOpensItAtOnce() throws Exception {
    inWalMode();
    long before = app.openFiles().stream().filter(db.wal()::equals).count();

    app.open();

    assertThat(app.openFiles().stream().filter(db.wal()::equals)).hasSize((int) before + 1);
  }

  @Test
  void openingADatabaseThatWasEmptiedWarnsTheConnectionsListener() throws Exception {
    inJournalMode().close();
    disk.write(db.main(), new byte[0]);
    List<Event> heard = new ArrayList<>();
    App.Guarded connection = halfOpen(OpenMode.WRITE, heard::add);

    connection.connectionGuard().opened(connection.engine(), false);

    assertThat(heard).extracting(Event::type).containsExactly(Event.Type.EMPTIED);
  }

  private App.Guarded onDamagedFile() throws Exception {
    world.create(World.NOTES + World.notes(1, 2));
    world.save(world.sheets().set(2, Sheet.ZEROED));
    return app.open();
  }
}
