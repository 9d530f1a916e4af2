package dev.walguard.domain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Tests where captures are stored, how they are found again, and when they are removed. */
class CaptureLocatorTest extends RepairCase {
  private static final Path SAVED = World.HOME.resolve("saved");
  private static final Path WORK = Path.of("/work");
  private static final Duration RETENTION = CaptureLocator.RETENTION;
  private static final long SIZE_LIMIT = CaptureLocator.SIZE_LIMIT;
  private static final CaptureStore.CaptureStatus MERGED =
      CaptureStore.CaptureStatus.NEW.with(CaptureStore.State.MERGED);

  private final CaptureLocator locator = app.get(CaptureLocator.class);
  private final DatabaseFiles guarded = locator.withHomeAsWorkDir(db);

  /** A file that has a size and no content. */
  private record Sized(long size) implements Bytes {
    @Override
    public int read(long offset, byte[] into, int length) {
      return 0;
    }
  }

  private ImmutableCaptureManifest manifest() {
    return CaptureManifest.builder()
        .time(world.machine.now())
        .cause("deleted_wal")
        .witnessed(true)
        .main(new FileStamp(1, 2, 3, 4))
        .salts(5)
        .frames(1)
        .commits(1)
        .build();
  }

  private Path save(DatabaseFiles files, CaptureManifest manifest, int content) throws IOException {
    Bytes bytes = new ArrayBytes(new byte[] {(byte) content});
    return locator.save(files, Disk.OWNER, manifest, bytes, Optional.of(bytes));
  }

  private Path save(DatabaseFiles files, int content) throws IOException {
    return save(files, manifest(), content);
  }

  private Path saveOfSize(long wal, long main) throws IOException {
    return locator.save(db, Disk.OWNER, manifest(), new Sized(wal), Optional.of(new Sized(main)));
  }

  private Path saveAfterFolderDeletion(int content) throws IOException {
    disk.delete(db.folder());
    return save(db, content);
  }

  private void makeFolderReadOnly() throws IOException {
    disk.chmod(db.folder(), true, false);
  }

  private DatabaseFiles withWorkFolder(Path folder) throws IOException {
    return db.withWorkDir(Optional.of(disk.folder(folder)));
  }

  private List<Path> listed(DatabaseFiles files) throws IOException {
    return locator.list(files, false).stream().map(CaptureStore.Stored::folder).toList();
  }

  private Ownership ownershipOf(Path path) throws IOException {
    return app.get(FileLookup.class).stat(path).orElseThrow().ownership();
  }

  @Test
  void aCaptureGoesToTheSideFolderWhenThatCanTakeIt() throws IOException {
    Path capture = save(withWorkFolder(WORK), 7);

    assertThat(capture.getParent()).isEqualTo(db.sideFolder().resolve("captures"));
    assertThat(disk.read(capture.resolve(CopyStore.WAL))).containsExactly(7);
    assertThat(listed(db)).containsExactly(capture);
    assertThat(locator.describeExpiry(db, capture)).isEmpty();
    assertThat(locator.rescueCommand(db, capture, "--dry-run"))
        .isEqualTo("walguard rescue /data/app.db --dry-run");
  }

  @Test
  void databasesWithTheSameFileNameGetDifferentFolders() {
    Path root = CaptureLocator.rootIn(WORK, db);

    assertThat(root.toString()).matches("/work/app\\.db-[0-9a-f]{8}\\.walguard");
    assertThat(CaptureLocator.rootIn(WORK, new DatabaseFiles(Path.of("/other/app.db"))))
        .isNotEqualTo(root);
  }

  @Test
  void capturesInWorkFoldersAreFoundLaterWithoutNamingThoseFolders() throws IOException {
    makeFolderReadOnly();
    Path first = save(withWorkFolder(WORK), 1);
    Path second = save(withWorkFolder(Path.of("/spare")), 2);

    assertThat(first.getParent().getParent()).isEqualTo(CaptureLocator.rootIn(WORK, db));
    assertThat(listed(db)).containsExactly(first, second);
    assertThat(ownershipOf(SAVED).mode()).isEqualTo(0700);
    assertThat(locator.rescueCommand(db, first))
        .isEqualTo("walguard rescue /data/app.db --work-dir /work");
  }

  @Test
  void aWorkFolderThatCannotBeRecordedIsSearchedWhenItIsNamed() throws IOException {
    makeFolderReadOnly();
    failOnce("CaptureStore.setOtherRoots", new IOException("Read-only file system"));
    DatabaseFiles files = withWorkFolder(WORK);
    Path capture = save(files, 1);

    assertThat(listed(db)).isEmpty();
    assertThat(listed(files)).containsExactly(capture);
  }

  @Test
  void withoutAWorkFolderTheFailureOfTheSideFolderIsPassedOn() throws IOException {
    makeFolderReadOnly();

    assertThatThrownBy(() -> save(db, 1)).isInstanceOf(AccessDeniedException.class);
    assertThat(disk.exists(SAVED)).isFalse();
  }

  @Test
  void aSourceThatShrankIsNotCopiedElsewhere() throws IOException {
    EOFException shrank = new EOFException();
    failOnce("CaptureStore.save", shrank);

    assertThatThrownBy(() -> save(guarded, 1)).isSameAs(shrank);
    assertThat(listed(guarded)).isEmpty();
  }

  @Test
  void aGuardedProcessFallsBackToAPrivateCaptureInHomeThatNeverExpires() throws IOException {
    makeFolderReadOnly();
    Path capture = save(guarded, 1);
    world.machine.pass(RETENTION.multipliedBy(2));
    locator.removeExpired();

    assertThat(listed(db)).containsExactly(capture);
    assertThat(ownershipOf(SAVED).mode()).isEqualTo(0700);
    assertThat(ownershipOf(capture.resolve(CopyStore.WAL))).isEqualTo(Ownership.PRIVATE);
    assertThat(locator.rescueCommand(db, capture))
        .isEqualTo("WALGUARD_HOME=/home/walguard walguard rescue /data/app.db");
  }

  @Test
  void whenHomeIsFullTooTheErrorNamesTheSideFolder() {
    freeSpace(1);

    assertThatThrownBy(() -> save(guarded, 1))
        .hasMessage("no space left for 2 bytes in " + db.sideFolder());
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }

  @Test
  void aCaptureMayTakeTheLastFreeByte() throws IOException {
    freeSpace(2);
    Path capture = save(db, 1);

    assertThat(listed(db)).containsExactly(capture);
  }

  @Test
  void theSameBytesAreSavedAgainOnlyWithNewFactsOrAfterARescue() throws IOException {
    Path first = save(db, 1);

    assertThat(save(db, 1)).isEqualTo(first);
    assertThat(save(db, manifest().withConcurrent(true), 1)).isNotEqualTo(first);
    locator.setStatus(first, Disk.OWNER, MERGED);
    assertThat(save(db, 1)).isNotEqualTo(first);
  }

  @Test
  void aStatusIsPrivateOnlyInHome() throws IOException {
    Path beside = save(db, 1);
    locator.setStatus(beside, Disk.OWNER, MERGED);
    assertThat(ownershipOf(beside.resolve("state.json"))).isEqualTo(Disk.OWNER);

    Path inHome = saveAfterFolderDeletion(2);
    locator.setStatus(inHome, Disk.OWNER, MERGED);
    assertThat(ownershipOf(inHome.resolve("state.json"))).isEqualTo(Ownership.PRIVATE);
  }

  @Test
  void aChangedCaptureFailsVerificationAndCanBeRemoved() throws IOException {
    Path capture = save(db, 1);
    disk.write(capture.resolve(CopyStore.WAL), new byte[] {2});

    assertThatThrownBy(() -> locator.verify(capture)).hasMessageContaining("does not match");
    locator.remove(capture);
    assertThat(listed(db)).isEmpty();
  }

  @Test
  void eachCaptureOfADeletedFolderHasItsOwnExpiryDate() throws IOException {
    Path first = saveAfterFolderDeletion(1);
    world.machine.pass(Duration.ofDays(2));
    Path second = saveAfterFolderDeletion(2);

    assertThat(locator.describeExpiry(db, first)).isEqualTo(" until 2026-01-31");
    assertThat(locator.describeExpiry(db, second)).isEqualTo(" until 2026-02-02");
    failOnce("CaptureStore.list", new IOException("Input/output error"));
    assertThat(locator.describeExpiry(db, first)).isEmpty();
  }

  @Test
  void anExpiredCaptureIsRemovedWithItsEmptyFolders() throws IOException {
    Path capture = saveAfterFolderDeletion(1);
    world.machine.pass(RETENTION.minusMinutes(1));
    locator.removeExpired();
    assertThat(listed(db)).containsExactly(capture);

    world.machine.pass(Duration.ofMinutes(2));
    locator.removeExpired();
    assertThat(disk.list(SAVED)).isEmpty();
  }

  @Test
  void savingACaptureOfADeletedFolderRemovesTheExpiredOnes() throws IOException {
    saveAfterFolderDeletion(1);
    world.machine.pass(RETENTION.plusMinutes(1));
    Path second = saveAfterFolderDeletion(2);

    assertThat(listed(db)).containsExactly(second);
  }

  @Test
  void expiryIsCheckedAtMostOnceAnHour() throws IOException {
    Path capture = saveAfterFolderDeletion(1);
    world.machine.pass(RETENTION.minusMinutes(1));
    AtomicLong nanos = new AtomicLong(Duration.ofDays(1).toNanos());
    stub("Time.nanos", call -> nanos.get());
    locator.removeExpiredIfDue();
    world.machine.pass(Duration.ofHours(1));

    nanos.addAndGet(Duration.ofHours(1).toNanos());
    locator.removeExpiredIfDue();
    assertThat(listed(db)).containsExactly(capture);

    nanos.incrementAndGet();
    locator.removeExpiredIfDue();
    assertThat(listed(db)).isEmpty();
  }

  @Test
  void aCaptureOfADeletedFolderMayReachTheSizeLimitButNotExceedIt() throws IOException {
    disk.delete(db.folder());
    Path inHome = SAVED.resolve("capture");
    stub(
        "CaptureStore.save",
        call -> call.arguments().contains(db.sideFolder()) ? call.proceed() : inHome);

    assertThat(saveOfSize(1, SIZE_LIMIT - 1)).isEqualTo(inHome);
    assertThatThrownBy(() -> saveOfSize(1, SIZE_LIMIT))
        .hasMessage("it is larger than the 8.0 GiB that /home/walguard/saved may hold");
  }

  @Test
  void onlyExpiringCapturesCountTowardsTheSizeLimitAndTheOldestGoesFirst() throws IOException {
    stub("FileLookup.size", call -> SIZE_LIMIT / 4);
    makeFolderReadOnly();
    List<Path> captures = new ArrayList<>(List.of(save(guarded, 0)));
    for (int content = 1; content <= 3; content++) {
      world.machine.pass(Duration.ofDays(1));
      captures.add(saveAfterFolderDeletion(content));
    }

    assertThat(listed(db)).containsExactly(captures.get(0), captures.get(2), captures.get(3));
  }
}
