package dev.walguard.domain.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.walguard.domain.World;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Engine;
import dev.walguard.model.Cause;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.ScratchSpace;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiveDatabaseReaderTest extends RepairCase {
  private final LiveDatabaseReader reading = app.get(LiveDatabaseReader.Factory.class).create(db);
  private final AtomicInteger tries = new AtomicInteger();

  /** Returns whether the reading that counted was live. The action happens during the first. */
  private boolean read(boolean raw, JobLock.Work<?> meanwhile) throws Exception {
    return reading.read(
        app.progress,
        raw,
        (main, live) -> {
          if (tries.incrementAndGet() == 1) {
            assertThatCode(meanwhile::run).doesNotThrowAnyException();
          }
          return live;
        });
  }

  private boolean read(boolean raw) throws Exception {
    return read(raw, () -> null);
  }

  private Engine liveWriter() throws IOException {
    world.create(World.WAL + World.NOTES);
    Engine writer = world.outsider();
    writer.run(World.notes(1, 1));
    return writer;
  }

  private OpenFile exclusiveLock() throws IOException {
    OpenFile file = world.machine.start("writer").open(db.main(), true);
    assertThat(file.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE)).isTrue();
    return file;
  }

  private Optional<OpenFile.Lock> lockOn(Path file, LockRange range) throws IOException {
    try (OpenFile onlooker = world.machine.start("onlooker").open(file, false)) {
      return onlooker.lockedByAnother(range);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rollbackDatabaseIsLockedOnlyForARawReader(boolean raw) throws Exception {
    notes(1);

    boolean live =
        read(raw, () -> assertThat(lockOn(db.main(), LockRange.SHARED).isPresent()).isEqualTo(raw));

    assertThat(live).isEqualTo(!raw);
  }

  @Test
  void fileWithoutAHeaderIsNeverLeftToSqlite() throws Exception {
    disk.write(db.main(), new byte[1024]);

    assertThat(read(false)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void walDatabaseThatNobodyUsesIsReadWithoutALock(boolean raw) throws Exception {
    world.create(World.WAL + World.NOTES);

    assertThat(read(raw, () -> assertThat(lockOn(db.main(), LockRange.SHARED)).isEmpty()))
        .isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyARawReaderHoldsCheckpointsBack(boolean raw) throws Exception {
    Engine writer = liveWriter();

    assertThat(read(raw, () -> assertThat(writer.checkpoint()).isEqualTo(!raw))).isTrue();
    assertThat(tries).hasValue(1);
  }

  @Test
  void locksAreReleasedEvenThoughTheDescriptorsStayOpen() throws Exception {
    world.create(World.WAL + World.NOTES);
    try (Engine own = app.program.connect(db.main())) {
      own.run(World.notes(1, 1));

      assertThat(read(true)).isTrue();

      assertThat(own.checkpoint()).isTrue();
      own.leaveWal();
    }
  }

  @Test
  void runningCheckpointIsWaitedFor() throws Exception {
    Engine writer = liveWriter();
    writer.hold(LockRange.MAIN_FILE_READER);
    Instant end = world.machine.now().plusMillis(100);
    world.machine.after(Duration.ofMillis(100), () -> writer.release(LockRange.MAIN_FILE_READER));

    assertThat(read(true, () -> assertThat(world.machine.now()).isAfter(end))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", World.WAL})
  void exclusiveLockIsWaitedForTenSeconds(String mode) throws Exception {
    world.create(mode + World.NOTES);
    exclusiveLock();
    Instant start = world.machine.now();
    stub(
        "Time.pause",
        call -> {
          world.machine.pass(Duration.ofSeconds(1));
          return null;
        });
    List<String> stages = stages();

    assertThat(World.assertRefused(Cause.LOCKED, () -> read(true)))
        .hasMessageContainingAll("stayed locked", "walguard holders");
    assertThat(Duration.between(start, world.machine.now()).toSeconds()).isEqualTo(10);
    assertThat(tries).hasValue(0);
    assertThat(stages).containsOnly("waiting for other connections");
  }

  @Test
  void slowReadingOfAChangingFileGetsFourTries() throws Exception {
    notes(1);

    World.assertRefused(
        Cause.LOCKED,
        () ->
            reading.read(
                Progress.NONE,
                true,
                (main, live) -> {
                  world.machine.pass(Duration.ofMinutes(1));
                  notes(1);
                  return tries.incrementAndGet();
                }));

    assertThat(tries).hasValue(4);
  }

  @Test
  void framesThatAreAddedDoNotSpoilAReading() throws Exception {
    Engine writer = liveWriter();

    read(
        true,
        () -> {
          writer.run(World.notes(2, 2));
          return null;
        });

    assertThat(tries).hasValue(1);
  }

  @Test
  void walThatRestartsSpoilsAReading() throws Exception {
    Engine writer = liveWriter();
    writer.checkpoint();

    read(
        true,
        () -> {
          writer.run(World.notes(2, 2));
          return null;
        });

    assertThat(tries).hasValue(2);
  }

  @Test
  void fileThatShrinksIsReadAgain() throws Exception {
    notes(1);

    int attempt =
        reading.read(
            Progress.NONE,
            true,
            (main, live) -> {
              if (tries.incrementAndGet() == 1) {
                throw new EOFException();
              }
              return tries.get();
            });

    assertThat(attempt).isEqualTo(2);
  }

  @Test
  void writerThatClosesJustBeforeTheLockLeavesNothingLive() throws Exception {
    Engine writer = liveWriter();
    app.program.before("OpenFile.tryLock", 1, writer::close);

    assertThat(read(false)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-wal", "-shm"})
  void databaseThatLacksASidecarIsNotLive(String suffix) throws Exception {
    liveWriter();
    disk.delete(Path.of(db.main() + suffix));

    assertThat(read(false)).isFalse();
  }

  @Test
  void snapshotOfAFileThatChangedIsDiscardedAndTakenAgain() throws Exception {
    notes(1);
    app.program.before("Scratch.copyOf", 1, () -> notes(2));
    try (ScratchSpace.Scratch scratch = app.get(ScratchSpace.class).in(TEMPORARY)) {
      Path copy = reading.take(new Workspace(scratch, Progress.NONE), true);

      assertThat(disk.list(scratch.folder())).containsExactly(copy);
      assertThat(disk.read(copy)).isEqualTo(content());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-wal", "-journal"})
  void sqliteMayOpenAnUnusedDatabaseOnlyIfItsSidecarsAreEmpty(String suffix) throws Exception {
    notes(1);
    Path sidecar = Path.of(db.main() + suffix);
    disk.write(sidecar, new byte[0]);
    assertThat(reading.inPlace(false)).contains(IntegrityChecker.Reading.MAIN_FILE_ONLY);

    disk.write(sidecar, new byte[1]);
    assertThat(reading.inPlace(false)).isEmpty();
    assertThat(reading.inPlace(true)).contains(IntegrityChecker.Reading.SHARED);
  }
}
