package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.domain.guard.GuardTestBase;
import dev.walguard.fakes.Engine;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DescriptorCacheTest extends GuardTestBase {
  private final AtomicInteger reminders = new AtomicInteger();
  private final DescriptorCache descriptorCache = new DescriptorCache(reminders::incrementAndGet);

  @BeforeEach
  void createDatabase() throws IOException {
    world.create(World.WAL + World.NOTES);
  }

  @Test
  void aDescriptorThatNothingDependsOnIsClosedAtOnce() throws Exception {
    try (DescriptorCache.Lease lease = lease(false)) {
      assertThat(app.get(FileLookup.class).identity(db.main())).contains(lease.id());
      assertThat(descriptorCache.sweep()).isFalse();
      assertThat(lease.file().size()).isEqualTo(disk.read(db.main()).length);
    }

    assertThat(app.program.openFiles()).isEmpty();
    assertThat(reminders).hasValue(0);
  }

  @Test
  void aDescriptorIsCachedForAsLongAsClosingItWouldDropSqlitesLocks() throws Exception {
    Engine engine = connect();
    lease(false).close();

    assertThat(reminders).hasValue(1);
    assertThat(descriptorCache.sweep()).isTrue();
    assertThat(isLocked(db.main(), LockRange.SHARED)).isTrue();

    engine.close();
    assertThat(descriptorCache.sweep()).isFalse();
    assertThat(app.program.openFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aConnectionThatOpensWhileDescriptorsAreCountedKeepsItsLock(boolean bySweep)
      throws Exception {
    DescriptorCache.Lease lease = lease(false);
    app.program.hook(
        call -> {
          Object result = call.proceed();
          if (call.name().startsWith("OpenFileScanner.countOwn")) {
            connect();
          }
          return result;
        });

    if (bySweep) {
      lease.closeAtNextSweep();
      descriptorCache.sweep();
    } else {
      lease.close();
    }

    assertThat(isLocked(db.main(), LockRange.SHARED)).isTrue();
  }

  @Test
  void oneSweepClosesTheUnusedFileAndKeepsTheFileThatSqliteHasOpen() throws Exception {
    lease(false).closeAtNextSweep();
    renameOver();
    Engine engine = app.program.connect(db.main());
    FileId inUse = app.get(FileLookup.class).identity(db.main()).orElseThrow();
    lease(false).closeAtNextSweep();

    assertThat(descriptorCache.sweep()).isTrue();
    assertThat(app.program.openFiles()).hasSize(2);
    assertThat(app.get(OpenFileScanner.class).countOwn(inUse)).hasValue(2);
    engine.close();
  }

  @ParameterizedTest
  @CsvSource({"false, false, true", "true, false, true", "true, true, true", "false, true, false"})
  void aCachedDescriptorIsLentAgainIfItCanDoTheJob(
      boolean cachedWritable, boolean wantedWritable, boolean reused) throws Exception {
    connect();
    DescriptorCache.Lease first = lease(cachedWritable);
    first.close();

    assertThat(lease(wantedWritable).file().equals(first.file())).isEqualTo(reused);
  }

  @Test
  void noDescriptorIsLentTwiceEvenIfItWasReturnedTwice() throws Exception {
    connect();
    DescriptorCache.Lease first = lease(false);
    first.close();
    first.close();

    assertThat(lease(false).file()).isNotSameAs(lease(false).file());
  }

  @Test
  void aLeaseIsOnTheFileThatThePathNamesNow() throws Exception {
    connect();
    lease(false).close();
    renameOver();

    assertThat(app.get(FileLookup.class).identity(db.main()))
        .contains(lease(false).file().facts().id());
  }

  @Test
  void whereDescriptorsCannotBeCountedNoneIsClosedAndNoSweepIsAskedFor() throws Exception {
    app.program.hook(
        call ->
            switch (call.name()) {
              case "OpenFileScanner.countOwn" -> OptionalInt.empty();
              case "OpenFileScanner.countOwnOfEach" -> Map.of();
              default -> call.proceed();
            });
    lease(false).close();

    assertThat(descriptorCache.sweep()).isFalse();
    assertThat(app.program.openFiles()).containsExactly(db.main());
    assertThat(reminders).hasValue(0);
  }

  @Test
  void aDescriptorOnAnUnknownFileIsKeptUntilThatIsKnown() throws Exception {
    app.program.fail("OpenFile.facts", BROKEN);

    assertThatThrownBy(() -> lease(false)).isSameAs(BROKEN);
    assertThat(reminders).hasValue(1);
    assertThat(descriptorCache.sweep()).isTrue();
    assertThat(app.program.openFiles()).containsExactly(db.main());

    endFaults();
    assertThat(descriptorCache.sweep()).isFalse();
    assertThat(app.program.openFiles()).isEmpty();
  }

  private DescriptorCache.Lease lease(boolean writable) throws IOException {
    return descriptorCache.lease(
        app.get(FileLookup.class),
        app.get(OpenFiles.class),
        app.get(OpenFileScanner.class),
        db.main(),
        writable);
  }

  private Engine connect() throws IOException {
    Engine engine = app.program.connect(db.main());
    engine.joinWal(true);
    return engine;
  }
}
