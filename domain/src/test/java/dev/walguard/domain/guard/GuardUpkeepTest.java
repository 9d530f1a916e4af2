package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.runtime.Time;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that a guard releases what it holds, and repeats its checks no more often than needed. */
class GuardUpkeepTest extends GuardTestBase {
  private final List<OpenFile.Mark> marks = new ArrayList<>();

  @Test
  void everyTruncationMarkIsReleasedByTheLastClose() throws Exception {
    app.program.hook(this::collectMarks);
    App.Guarded connection = inWalMode();
    later();
    connection.checkpoint();
    connection.write(World.note("b"));
    app.state();
    disk.truncate(db.shm(), 0);
    app.state();

    connection.close();

    assertThat(marks)
        .hasSizeGreaterThan(3)
        .allSatisfy(mark -> assertThatThrownBy(mark::erased).hasMessageContaining("closed"));
  }

  @Test
  void theTruncationMarkMovesToAFileThatWasCopiedUpFromALowerLayer() throws Exception {
    app.program.hook(this::collectMarks);
    inJournalMode();
    app.program.hook(
        call -> call.name().equals("OpenFile.born") ? OptionalLong.of(1) : collectMarks(call));
    touch();
    assertThat(app.state()).isEqualTo(DatabaseState.LIVE);
    assertThatThrownBy(marks.get(0)::erased).hasMessageContaining("closed");

    disk.write(db.main(), disk.read(db.main()));

    assertThat(app.state().halt()).contains(Cause.REPLACED);
  }

  @Test
  void theFirstWritableOpenRemovesExpiredCopies() throws Exception {
    App.Guarded connection = inWalMode();
    disk.delete(db.folder());
    Path copy = app.state().captures().get(0);
    connection.close();
    disk.folder(db.folder());
    world.machine.pass(CaptureLocator.RETENTION.plusDays(1));

    app.open();

    assertThat(disk.exists(copy)).isFalse();
  }

  @Test
  void theProcessIsToldAfterAGuardIsAddedAndAfterItIsRemoved() {
    List<Boolean> empty = new ArrayList<>();
    AtomicReference<GuardRegistry> registry = new AtomicReference<>();
    registry.set(
        new GuardRegistry(event -> {}, () -> empty.add(registry.get().isEmpty()), () -> {}));

    registry
        .get()
        .remove(
            registry
                .get()
                .findOrAdd(
                    db, () -> app.get(DatabaseGuard.Factory.class).create(db, registry.get())));

    assertThat(empty).containsExactly(false, true);
  }

  @ParameterizedTest
  @CsvSource({"1000000, false", "1000001, true"})
  void aTransactionLooksAtItsLockOnceAMillisecond(long nanos, boolean looks) throws Exception {
    App.Guarded connection = inJournalMode();
    WriteLockTracker lock = connection.connectionGuard().lock();
    AtomicLong clock = new AtomicLong(app.get(Time.class).nanos());
    List<String> calls = new ArrayList<>();
    app.program.hook(
        call -> {
          calls.add(call.name());
          return call.name().equals("Time.nanos") ? clock.get() : call.proceed();
        });
    connection.engine().begin();
    lock.afterLocking(WriteLockTracker.Claim.CERTAIN, connection.engine());
    clock.addAndGet(nanos);
    calls.clear();

    lock.beforeFurtherWrite();
    lock.afterLocking(WriteLockTracker.Claim.CERTAIN, connection.engine());

    assertThat(calls).filteredOn("OpenFile.lockedByThisProcess"::equals).hasSize(looks ? 2 : 0);
  }

  @Test
  void aReadThatFindsItsNewWalLostBlocksItsCheckpoints() throws Exception {
    App.Guarded connection = inJournalMode();
    world.outsideCrashesAfter(World.WAL, World.note("b"));
    connection.engine().rows("notes");
    world.deleteSidecars();
    later();

    connection.connectionGuard().afterRead();

    assertThat(connection.engine().checkpoint()).isFalse();
  }

  @Test
  void aLossDuringACommitIsAnnouncedBeforeTheCommitReturns() throws Exception {
    App.Guarded connection = inWalMode();
    world.deleteSidecars();

    connection.commit(World.note("b"));

    assertThat(app.eventTypes()).containsExactly(Event.Type.CAPTURED, Event.Type.HALTED);
  }

  private Object collectMarks(Program.Call call) throws Throwable {
    Object result = call.proceed();
    if (call.name().equals("OpenFile.mark")) {
      ((Optional<?>) result).map(OpenFile.Mark.class::cast).ifPresent(marks::add);
    }
    return result;
  }
}
