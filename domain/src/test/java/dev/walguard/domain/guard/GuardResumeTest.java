package dev.walguard.domain.guard;

import static dev.walguard.domain.World.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Sheet;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.store.DamageRecords;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GuardResumeTest extends GuardTestBase {
  @Test
  void aHealPutsTheSameConnectionsBackToWork() throws Exception {
    App.Guarded connection = inWalMode();
    world.deleteSidecars();
    app.state();

    app.guards.heal(db.main());

    assertThat(app.eventTypes())
        .containsExactly(Event.Type.CAPTURED, Event.Type.HALTED, Event.Type.HEALED);
    assertThat(world.side("captures")).isEmpty();
    connection.write(World.note("b"));
    assertThat(connection.engine().checkpoint()).isTrue();
    assertThat(world.bodies()).containsExactly("a", "b");
  }

  @Test
  void aHealChecksTheFilesFirst() throws Exception {
    inWalMode();
    world.deleteSidecars();

    app.guards.heal(db.main());

    assertThat(world.bodies()).containsExactly("a");
  }

  @Test
  void aHealOfWhatIsClosedOrWholeDoesNothing() throws Exception {
    app.guards.heal(db.main());
    inWalMode();
    app.guards.heal(db.main());

    assertThat(app.events).isEmpty();
    assertThat(app.guards.resumeHealedGuards()).isFalse();
  }

  @Test
  void aHealingConnectionNeverSeesTheLoss() throws Exception {
    inWalMode();
    world.deleteSidecars();
    App.Guarded healing = app.openHealing();
    world.deleteSidecars();
    healing.write(World.note("b"));
    world.deleteSidecars();
    healing.commit(World.note("c"));

    assertThat(world.bodies()).containsExactly("a", "b", "c");
    assertThat(app.eventTypes())
        .containsExactly(Event.Type.HEALED, Event.Type.HEALED, Event.Type.HEALED);
  }

  @Test
  void filesThatArePutBackByHandDoNotLiftAHaltEvenAfterAnEarlierHeal() throws Exception {
    inWalMode();
    world.deleteSidecars();
    app.guards.heal(db.main());
    Path aside = db.folder().resolve("aside");
    disk.rename(db.wal(), aside);
    app.state();

    disk.rename(aside, db.wal());

    assertThat(app.state().halt()).contains(Cause.DELETED_WAL);
    assertThat(app.eventTypes()).endsWith(Event.Type.HALTED);
  }

  @Test
  void aHealThatIsRefusedSaysWhy() throws Exception {
    inWalMode();
    world.deleteSidecars();
    world.outsideCrashesAfter(World.note("newer"));

    assertThat(assertRefused(Cause.DELETED_WAL, () -> app.guards.heal(db.main())))
        .hasMessageContaining("another program has written");
    assertThat(world.side("captures")).hasSize(1);
  }

  @Test
  void aHealThatFailsMayBeTriedAgain() throws Exception {
    inWalMode();
    world.deleteSidecars();
    failNext("SidecarLinkStore.linkBack");

    Refusal refusal = assertRefused(Cause.DELETED_WAL, () -> app.guards.heal(db.main()));
    assertThat(refusal.retryable()).isTrue();
    assertThat(refusal).hasMessageContaining(BROKEN.getMessage());

    app.guards.heal(db.main());
    assertThat(world.bodies()).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReplacementCannotBeHealed(boolean afterALoss) throws Exception {
    inWalMode();
    if (afterALoss) {
      world.deleteSidecars();
      app.state();
    }
    renameOver();

    assertRefused(Cause.REPLACED, () -> app.guards.heal(db.main()));
    assertThat(world.bodies()).containsExactly("backup");
    assertThat(app.guards.resumeHealedGuards()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aChangeOfRightsIsToldFromACopyOnlyWhereCopiesLeaveAMark(boolean marks) throws Exception {
    app.program.likeLinux = marks;
    App.Guarded connection = inWalMode();
    touch();
    world.deleteSidecars();

    if (marks) {
      app.guards.heal(db.main());
      assertThat(connection.rows("notes")).containsExactly("1|a");
    } else {
      assertThat(assertRefused(Cause.DELETED_WAL, () -> app.guards.heal(db.main())))
          .hasMessageContaining("has changed since");
    }
  }

  @Test
  void anIdleProcessAllowsCheckpointsOnceAnotherHasHealed() throws Exception {
    inWalMode();
    App other = world.app();
    App.Guarded busy = other.open();
    world.deleteSidecars();
    app.state();
    assertThat(app.guards.resumeHealedGuards()).isTrue();
    other.guards.heal(db.main());
    assertThat(busy.engine().checkpoint()).isFalse();

    assertThat(app.guards.resumeHealedGuards()).isFalse();

    assertThat(app.eventTypes()).endsWith(Event.Type.HEALED);
    assertThat(busy.engine().checkpoint()).isTrue();
  }

  @Test
  void aReadGoesThroughOnceAnotherProcessHasHealed() throws Exception {
    App.Guarded connection = haltedAndHealedByAnother();

    assertThat(connection.rows("notes")).containsExactly("1|a");
  }

  @Test
  void anotherProcesssHealDoesNotCoverASecondLoss() throws Exception {
    App.Guarded connection = haltedAndHealedByAnother();
    world.deleteSidecars();

    assertRefused(Cause.DELETED_WAL, () -> connection.rows("notes"));
  }

  @Test
  void damageStopsWritesAndCheckpointsButNotReads() throws Exception {
    App.Guarded connection = inWalMode();
    byte[] main = disk.read(db.main());
    connection.failed(Cause.IO);
    assertThat(connection.connectionGuard().suspectsDamage()).isFalse();

    connection.failed(Cause.CORRUPT);
    connection.failed(Cause.CORRUPT);

    assertRefused(Cause.CORRUPT, () -> connection.write(World.note("b")));
    assertRefused(
        Cause.CORRUPT,
        () -> connection.connectionGuard().beforeUncommittedWrite(connection.engine()));
    assertRefused(Cause.CORRUPT, () -> app.guards.heal(db.main()));
    assertThat(connection.rows("notes")).containsExactly("1|a");
    assertThat(app.state().halt()).contains(Cause.CORRUPT);
    assertThat(app.eventTypes()).containsExactly(Event.Type.HALTED);
    connection.close();
    assertThat(disk.read(db.main())).isEqualTo(main);
  }

  @Test
  void aMissingFullTextTableOrDamageInAnotherFileStopsNoWrite() throws Exception {
    App.Guarded connection = inWalMode();

    connection.connectionGuard().afterFailure(Cause.CORRUPT, false, connection.engine());
    connection.engine().lacksFullTextTables = true;
    connection.failed(Cause.CORRUPT);

    assertThat(app.state()).isEqualTo(DatabaseState.LIVE);
  }

  @Test
  void ofSeveralFilesInAFailedStatementTheDamagedOneIsHalted() throws Exception {
    world.create(World.NOTES + World.notes(1, 2));
    world.save(world.sheets().set(2, Sheet.ZEROED));
    App.Guarded connection = app.open();

    connection.connectionGuard().afterFailure(Cause.CORRUPT, false, connection.engine());

    assertThat(app.state().halt()).contains(Cause.CORRUPT);
  }

  @Test
  void aBrokenConstraintIsNeverPutDownToALoss() throws Exception {
    App.Guarded connection = inWalMode();
    copyOver();

    assertThatCode(() -> connection.failed(Cause.CONSTRAINT)).doesNotThrowAnyException();
  }

  @Test
  void damageThatALossExplainsIsReportedAsTheLoss() throws Exception {
    App.Guarded connection = inWalMode();
    copyOver();

    assertRefused(Cause.REPLACED, () -> connection.failed(Cause.CORRUPT));
    app.guards.haltAsCorrupt(db.main());

    assertThat(app.get(DamageRecords.class).exists(db)).isFalse();
  }

  @Test
  void damageThatACheckFoundHaltsAnOpenDatabaseAlone() throws Exception {
    app.guards.haltAsCorrupt(db.main());
    inWalMode();

    app.guards.haltAsCorrupt(db.main());

    assertThat(app.eventTypes()).containsExactly(Event.Type.HALTED);
    assertThat(app.get(DamageRecords.class).exists(db)).isTrue();
  }

  @Test
  void aReaderNeitherRecordsDamageNorChecksForIt() throws Exception {
    world.create(World.NOTES);
    App.Guarded reader = app.open(OpenMode.READ);

    reader.failed(Cause.CORRUPT);

    assertThat(reader.connectionGuard().suspectsDamage()).isFalse();
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }

  @Test
  void theNextProcessIsHaltedBeforeItsFirstWrite() throws Exception {
    world.create(World.NOTES + World.notes(1, 2));
    world.save(world.sheets().set(2, Sheet.ZEROED));
    try (App.Guarded connection = app.open()) {
      assertThatThrownBy(() -> connection.write(World.note("a"))).isInstanceOf(EngineFailure.class);
    }

    App.Guarded next = world.app().open();

    assertRefused(Cause.CORRUPT, () -> next.connectionGuard().beforeWrite(next.engine()));
  }

  @Test
  void anOpenThatFindsTheFileSoundLiftsTheHalt() throws Exception {
    App.Guarded first = inWalMode();
    app.guards.haltAsCorrupt(db.main());

    app.open();
    first.write(World.note("b"));

    assertThat(app.eventTypes()).containsExactly(Event.Type.HALTED, Event.Type.RESUMED);
    assertThat(app.get(DamageRecords.class).exists(db)).isFalse();
  }

  @Test
  void theHaltComesAndGoesWithoutItsRecord() throws Exception {
    for (String call : List.of("write", "exists", "clear")) {
      app.program.fail("DamageRecords." + call, BROKEN);
    }
    App.Guarded connection = inWalMode();
    assertThat(connection.connectionGuard().suspectsDamage()).isFalse();

    app.guards.haltAsCorrupt(db.main());
    assertThat(connection.connectionGuard().suspectsDamage()).isTrue();

    app.open();
    assertThat(app.state()).isEqualTo(DatabaseState.LIVE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDamagedDatabaseAcceptsOnlyTheJournalModeThatItHas(boolean wal) throws Exception {
    App.Guarded connection = inMode(wal);
    app.guards.haltAsCorrupt(db.main());

    connection.connectionGuard().beforeJournalChange(connection.engine(), wal);
    assertRefused(
        Cause.CORRUPT,
        () -> connection.connectionGuard().beforeJournalChange(connection.engine(), !wal));

    renameOver();
    app.state();
    assertRefused(
        Cause.REPLACED,
        () -> connection.connectionGuard().beforeJournalChange(connection.engine(), wal));
  }

  private App.Guarded haltedAndHealedByAnother() throws Exception {
    App.Guarded connection = inWalMode();
    App other = world.app();
    other.open();
    world.deleteSidecars();
    app.state();
    other.guards.heal(db.main());
    return connection;
  }
}
