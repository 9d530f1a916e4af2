package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RefusalPolicy;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HolderSearchTest extends RetiredWalFixture {
  private final HolderSearch search = app.get(HolderSearch.class);

  private static List<String> describe(List<Holder> holders) {
    return holders.stream()
        .map(holder -> holder.command() + (holder.retired() ? " retired " : " ") + holder.role())
        .toList();
  }

  private String reasonToRefuse() throws Refusal, IOException {
    return RefusalPolicy.reasonToRefuse(db, search.find(db))
        .map(Refusal::getMessage)
        .orElse("none");
  }

  private void cacheADescriptorOnTheShm() throws IOException {
    try (OpenFile inUse = app.program.open(db.shm(), false)) {
      app.get(DescriptorLeases.class).lease(db.shm(), false).close();
      assertThat(app.get(OpenFileScanner.class).countOwn(inUse.facts().id())).hasValue(2);
    }
  }

  @Test
  void aLiveConnectionIsListedAtOnceAndIsNoReasonToRefuse() throws Exception {
    connect(gateway, "a");
    Holders found = search.find(db);
    assertThat(describe(found.holders()))
        .containsExactly("gateway MAIN", "gateway WAL", "gateway SHM");
    assertThat(found.unseenHolder()).isFalse();
    assertThat(found.notes()).isEmpty();
    assertThat(search.locksShowDeletedSidecar(db)).isFalse();
    assertThat(millisOf(() -> assertThat(reasonToRefuse()).isEqualTo("none"))).isZero();
    assertThat(app.program.openFiles()).isEmpty();
  }

  @Test
  void aFolderIsNoDatabaseAndAMissingFileHasNoHolders() throws Exception {
    assertThatThrownBy(() -> search.find(new DatabaseFiles(db.folder())))
        .hasMessageContaining("/data is not a regular file");
    delete("main");
    assertThat(search.find(db))
        .extracting(Holders::holders, Holders::unseenHolder, Holders::unseenSplit)
        .containsExactly(List.of(), false, false);
  }

  @Test
  void cachedDescriptorsAreNoHolders() throws Exception {
    connect(gateway, "a");
    cacheADescriptorOnTheShm();
    assertThat(search.find(db).holders()).noneMatch(Holder::own);
    cacheADescriptorOnTheShm();
    assertThat(search.scanOnce(db)).hasSize(3).noneMatch(Holder::own);
  }

  @Test
  void aProcessCanAskForItsOwnDescriptorsAlone() throws Exception {
    connect(gateway, "a");
    app.program.open(db.wal(), false);
    assertThat(describe(search.findOwn(db))).containsExactly("app WAL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "wal shm"})
  void aConnectionWithADeletedWalIsRefusedWithoutALongWait(String lost) throws Exception {
    connect(gateway, "a");
    delete(lost);
    assertThat(
            millisOf(
                () ->
                    assertThat(reasonToRefuse())
                        .startsWith(
                            "[deleted_wal] pid 101 (gateway) still holds a deleted /data/app.db-wal")))
        .isLessThan(100);
    assertThat(search.find(db).unseenSplit()).isFalse();
  }

  @Test
  void aDeletedShmThatIsStillHeldAfterTwoSecondsIsRefused() throws Exception {
    connect(gateway, "a");
    delete("shm");
    assertThat(
            millisOf(
                () ->
                    assertThat(reasonToRefuse())
                        .contains("still holds a deleted /data/app.db-shm")))
        .isBetween(2000L, 2100L);
  }

  @ParameterizedTest
  @CsvSource({"shm,true,true", "wal,false,true", "wal,true,false"})
  void whatOnlyLooksLikeARetiredConnectionIsWaitedOut(
      String file, boolean writable, boolean hasMain) throws Exception {
    disk.write(path(file), new byte[1]);
    other.open(db.main(), true);
    gateway.open(path(file), writable);
    if (hasMain) {
      gateway.open(db.main(), true);
    }
    delete(file);
    world.machine.after(Duration.ofMillis(500), gateway::kill);
    assertThat(
            millisOf(
                () ->
                    assertThat(describe(search.find(db).holders())).containsExactly("other MAIN")))
        .isBetween(500L, 600L);
  }

  @Test
  void aConnectionThatHappensToBeClosingAtTheLastScanIsNotListed() throws Exception {
    disk.write(db.shm(), new byte[1]);
    gateway.open(db.shm(), true);
    delete("shm");
    world.machine.after(
        Duration.ofMillis(30),
        () -> {
          gateway.kill();
          disk.write(db.shm(), new byte[1]);
          other.open(db.shm(), true);
          delete("shm");
        });
    assertThat(search.find(db).holders()).isEmpty();
  }

  @Test
  void aReplacedFileWhoseWalIsStillAtThePathIsRefused() throws Exception {
    connect(gateway, "a");
    connect(other);
    renameOver();
    assertThat(
            millisOf(
                () ->
                    assertThat(reasonToRefuse())
                        .startsWith(
                            "[replaced] /data/app.db was replaced underneath pid 101 (gateway) and pid 102 (other),")))
        .isLessThan(100);
  }

  @Test
  void aReaderOfAReplacedFileWithoutAWalIsNoReasonToRefuse() throws Exception {
    gateway.open(db.main(), false);
    renameOver();
    connect(other, "a");
    assertThat(describe(search.find(db).holders())).contains("gateway retired MAIN");
    assertThat(reasonToRefuse()).isEqualTo("none");
  }

  @Test
  void renamedSidecarsAreKnownByTheirKeptLinks() throws Exception {
    connect(gateway, "a");
    app.get(SidecarLinkStore.class)
        .createLinks(db, Disk.OWNER, facts(db.wal()).id(), Optional.of(facts(db.shm()).id()));
    disk.rename(db.wal(), Path.of("/data/one"));
    disk.rename(db.shm(), Path.of("/data/two"));
    assertThat(describe(search.find(db).holders()))
        .containsExactly("gateway MAIN", "gateway retired WAL", "gateway retired SHM");
  }

  @Test
  void holdersAreFoundByNameWhenTheSideFolderCannotBeRead() throws Exception {
    connect(gateway, "a");
    delete("wal");
    app.program.fail("SidecarLinkStore.list", broken);
    assertThat(describe(search.find(db).retiredSidecars())).containsExactly("gateway retired WAL");
  }

  @Test
  void aHiddenHolderIsANoteAndNoReasonToRefuse() throws Exception {
    gateway.hidden = true;
    connect(gateway, "a");
    other.open(db.wal(), false);
    Holders found = search.find(db);
    assertThat(found.uninspected()).containsExactly(gateway.pid);
    assertThat(found.unseenHolder()).isTrue();
    assertThat(found.notes())
        .hasSize(2)
        .startsWith("Could not inspect 1 process, for lack of permission.");
    assertThat(found.notes().get(1)).contains("a holder that cannot be seen from here");
    assertThat(reasonToRefuse()).isEqualTo("none");
  }

  @Test
  void aScanThatFailedIsSaid() throws Exception {
    app.program.hook(
        call ->
            call.name().equals("OpenFileScanner.scanAllHolders")
                ? OpenFileScanner.Scan.failed("no /proc")
                : call.proceed());
    assertThat(search.find(db).notes())
        .containsExactly("Could not look for processes that have the database open: no /proc.");
  }

  @Test
  void aConnectionThatClosesDuringTheScanIsNotTakenForAHiddenOne() throws Exception {
    app.program.before("OpenFileScanner.scanAllHolders", 1, connect(gateway, "a")::close);
    assertThat(search.find(db).unseenHolder()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm"})
  void theLocksRevealAHiddenHolderOfADeletedSidecar(String lost) throws Exception {
    gateway.hidden = true;
    connect(gateway, "a");
    other.open(db.main(), false);
    delete(lost);
    assertThat(search.locksShowDeletedSidecar(db)).isTrue();
    assertThat(
            millisOf(
                () -> assertThat(reasonToRefuse()).startsWith("[deleted_wal] SQLite's locks show")))
        .isBetween(2000L, 2100L);
  }

  @Test
  void aConnectionThatIsJustOpeningIsNoSplit() throws Exception {
    Engine opening = gateway.connect(db.main());
    opening.lockShared();
    world.machine.after(Duration.ofMillis(500), () -> opening.rows("notes"));
    assertThat(millisOf(() -> assertThat(reasonToRefuse()).isEqualTo("none")))
        .isBetween(500L, 600L);
  }

  @Test
  void exclusiveLockingModeNeedsNoSidecars() throws Exception {
    gateway.open(db.main(), true).tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE);
    assertThat(search.locksShowDeletedSidecar(db)).isFalse();
  }

  @Test
  void aReaderWithARollbackJournalNeedsNoSidecars() throws Exception {
    world.create(World.NOTES);
    gateway.connect(db.main()).lockShared();
    assertThat(search.locksShowDeletedSidecar(db)).isFalse();
  }

  @Test
  void aFileThatCannotBeReadShowsNoLocks() throws Exception {
    gateway.connect(db.main()).lockShared();
    disk.chmod(db.main(), false, false);
    assertThat(search.locksShowDeletedSidecar(db)).isFalse();
  }

  @Test
  void keptLinksShowAHiddenSplitEvenAfterNewSidecarsWereMade() throws Exception {
    gateway.hidden = true;
    connect(gateway, "a");
    app.get(SidecarLinkStore.class)
        .createLinks(db, Disk.OWNER, facts(db.wal()).id(), Optional.of(facts(db.shm()).id()));
    assertThat(search.locksShowDeletedSidecar(db)).isFalse();
    world.deleteSidecars();
    connect(other, "b");
    assertThat(search.locksShowDeletedSidecar(db)).isTrue();
    gateway.kill();
    assertThat(search.locksShowDeletedSidecar(db)).isFalse();
  }

  @Test
  void aWalThatIsClosedAndDeletedDuringTheScanIsNotTakenForALostOne() throws Exception {
    Engine closing = connect(gateway, "a");
    app.program.hook(
        call -> {
          Object result = call.proceed();
          if (call.name().equals("OpenFileScanner.scan")) {
            closing.close();
          }
          return result;
        });

    assertThat(search.scanOnce(db)).noneMatch(Holder::retired);
  }

  @Test
  void aHiddenProcessIsNotMentionedIfTheLocksRuleItOut() throws Exception {
    other.hidden = true;
    assertThat(search.list(db).notes()).isEmpty();
    connect(gateway, "a");
    assertThat(search.list(db).notes()).isEmpty();
    connect(other);
    assertThat(search.find(db).notes())
        .containsExactly("Could not inspect 1 process, for lack of permission.");
  }

  @Test
  void onlyAListAllowsForAnIdleHiddenConnectionWithARollbackJournal() throws Exception {
    world.create(World.NOTES);
    assertThat(search.list(db).notes()).isEmpty();
    other.hidden = true;
    assertThat(search.find(db).notes()).isEmpty();
    assertThat(search.list(db).notes())
        .containsExactly("Could not inspect 1 process, for lack of permission.");
  }

  @Test
  void aPidNamespaceIsMentionedOnlyIfNoOtherHolderIsSeen() throws Exception {
    app.program.hook(
        call -> call.name().equals("OpenFileScanner.isConfined") ? true : call.proceed());
    assertThat(search.find(db).notes()).singleElement().asString().contains("pid namespace");
    connect(gateway, "a");
    assertThat(search.find(db).notes()).isEmpty();
  }

  @Test
  void aWalThatIsDeletedBetweenTheTwoChecksIsNotYetListedAsRetired() throws Exception {
    connect(gateway, "a");
    delete("shm");
    app.program.before("OpenFileScanner.isStillOpen", 1, () -> delete("wal"));
    assertThat(describe(search.scanOnce(db)))
        .containsExactly("gateway MAIN", "gateway retired SHM");
  }

  @Test
  void aReaderOfADeletedWalIsNoRetiredWriter() throws Exception {
    connect(gateway, "a");
    other.open(db.wal(), false);
    delete("wal");
    assertThat(describe(HolderSearch.retiredWriters(search.scanOnce(db))))
        .containsExactly("gateway retired WAL");
  }
}
