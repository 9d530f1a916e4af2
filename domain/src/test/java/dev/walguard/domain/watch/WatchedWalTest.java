package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the links and the baseline that the watcher keeps for a program's sidecars. */
class WatchedWalTest extends WatchFixture {
  private final WatchedWal wal = app.get(WatchedWal.Factory.class).create(db);
  private final SidecarLinkStore linkStore = other.port(SidecarLinkStore.class);

  @BeforeEach
  void offerReferences() {
    references.offerTo(app.program);
  }

  private void assertStatus(WatchedWal.Status expected) throws IOException {
    assertThat(wal.update(facts(db.main()))).isEqualTo(expected);
  }

  private void assertInPlace() throws IOException {
    assertStatus(WatchedWal.Status.IN_PLACE);
  }

  private Engine linked(String... bodies) throws IOException {
    Engine holder = connect(gateway, bodies);
    assertInPlace();
    return holder;
  }

  private FileStamp baseline() throws IOException {
    return linkStore.baseline(links().get(0)).orElseThrow().main();
  }

  @Test
  void sidecarsInUseAreLinkedWithTheMainFileAsTheirBaseline() throws Exception {
    linked("a");
    assertInPlace();
    assertThat(links())
        .extracting(SidecarLinkStore.LinkPair::wal, SidecarLinkStore.LinkPair::shm)
        .containsExactly(tuple(facts(db.wal()).id(), Optional.of(facts(db.shm()).id())));
    assertThat(wal.existingLinks()).contains(links().get(0));
    assertThat(wal.walId()).contains(facts(db.wal()).id());
    assertThat(baseline()).isEqualTo(stamp());
    assertThat(wal.wasHealed()).isFalse();
    assertThat(wal.sharesIndexWithAnotherWal()).isFalse();
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void aWalThatNobodyUsesIsNotLinked() throws Exception {
    world.outsideCrashesAfter(World.note("a"));
    assertInPlace();
    assertThat(links()).isEmpty();
    assertThat(wal.walId()).isEmpty();
    assertThat(wal.open()).isEmpty();
    assertThat(wal.isStaleAtPath()).isFalse();
  }

  @Test
  void sidecarsThatStayInPlaceCostNoListingOfTheLinks() throws Exception {
    linked("a");
    app.program.fail("SidecarLinkStore.list", broken);
    assertInPlace();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm", "wal shm"})
  void aDeletedSidecarIsLostWhileItsProgramRuns(String files) throws Exception {
    linked("a");
    delete(files);
    assertStatus(WatchedWal.Status.LOST_IN_USE);
    assertThat(wal.sharesIndexWithAnotherWal()).isFalse();
  }

  @Test
  void aDeletedWalIsOrphanedOnceWhenItsProgramDiesAndKeepsItsLinks() throws Exception {
    linked("a");
    world.deleteSidecars();
    gateway.kill();
    assertStatus(WatchedWal.Status.ORPHANED);
    assertThat(references.files()).isEmpty();
    assertInPlace();
    assertThat(links()).hasSize(1);
  }

  @Test
  void theLinksOfACleanlyClosedWalGiveWayToThoseOfTheNext() throws Exception {
    linked("a").close();
    linked("b");
    assertThat(links())
        .extracting(SidecarLinkStore.LinkPair::wal)
        .containsExactly(facts(db.wal()).id());
    assertThat(references.files()).containsExactly(db.wal(), db.shm());
  }

  @Test
  void aDeadProgramsWalIsNotLostWithItsShm() throws Exception {
    linked("a");
    gateway.kill();
    delete("shm");
    assertInPlace();
    connect(other);
    assertInPlace();
    assertThat(links().get(0).shm()).contains(facts(db.shm()).id());
    assertThat(references.files()).containsExactly(db.wal(), db.shm());
  }

  @Test
  void linksThatWereDeletedAreCreatedAgain() throws Exception {
    linked("a");
    disk.delete(db.sideFolder());
    assertThat(wal.existingLinks()).isEmpty();
    assertInPlace();
    assertThat(links()).hasSize(1);
  }

  @Test
  void aWalThatWasDeletedWithItsLinksIsNoLongerTracked() throws Exception {
    linked("a");
    disk.delete(db.sideFolder());
    world.deleteSidecars();
    assertInPlace();
    assertThat(wal.walId()).isEmpty();
  }

  @Test
  void theSidecarsStayReadableAfterTheirFolderIsDeleted() throws Exception {
    linked("a", "b");
    gateway.kill();
    disk.delete(db.folder());
    try (OpenSidecars files = wal.open().orElseThrow()) {
      assertThat(files.log().commits()).isEqualTo(2);
      assertThat(files.index().map(WalReader.WalIndex::frames)).contains(2L);
    }
  }

  @Test
  void noReferenceIsKeptToSidecarsThatAreClosedMeanwhile() throws Exception {
    Engine holder = connect(gateway, "a");
    app.program.before("OpenFiles.reference", 2, holder::close);
    assertInPlace();
    assertThat(references.files()).isEmpty();
  }

  @Test
  void withoutHardLinksTheWalIsReferencedUntilItIsClosedAndOnlyTheNextIsTriedAgain()
      throws Exception {
    app.program.fail("SidecarLinkStore.createLinks", broken);
    Engine holder = linked("a");
    references.offerTo(app.program);
    assertInPlace();
    assertThat(links()).isEmpty();
    assertThat(wal.walId()).contains(facts(db.wal()).id());
    holder.close();
    assertInPlace();
    assertThat(references.files()).isEmpty();
    linked("b");
    assertThat(links()).hasSize(1);
  }

  @Test
  void theBaselineFollowsTheWalsOwnCheckpoint() throws Exception {
    linked("a").checkpoint();
    assertInPlace();
    assertThat(baseline()).isEqualTo(stamp());
  }

  @Test
  void theBaselineDoesNotFollowAWriteByAnythingElse() throws Exception {
    linked("a");
    FileStamp before = stamp();
    touch(db.main());
    assertInPlace();
    assertThat(baseline()).isEqualTo(before);
  }

  @Test
  void theBaselineDoesNotAdvanceToAStateThatWasNotCheckedForAnOverwrite() throws Exception {
    Engine holder = linked("a");
    FileStamp before = stamp();
    holder.checkpoint();
    FileFacts seen = facts(db.main());
    copyOver();
    wal.update(seen);
    assertThat(baseline()).isEqualTo(before);
  }

  @Test
  void aSecondWalSharesTheIndexOnlyIfTheShmWasNotDeleted() throws Exception {
    linked("a");
    delete("wal");
    disk.write(db.wal(), new byte[0]);
    assertThat(wal.sharesIndexWithAnotherWal()).isTrue();
    delete("shm");
    assertThat(wal.sharesIndexWithAnotherWal()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"is idle", "has died", "commits", "restarts the WAL", "is writing"})
  void theWalIsStaleAfterACopyOverTheMainFileAloneWhileItsProgram(String what) throws Exception {
    Engine holder = linked("a");
    switch (what) {
      case "has died" -> gateway.kill();
      case "commits" -> holder.run(World.note("b"));
      case "restarts the WAL" -> {
        holder.checkpoint();
        holder.run(World.note("b"));
      }
      case "is writing" -> {
        holder.begin();
        touch(db.wal());
      }
      default -> assertInPlace();
    }
    copyOver();
    assertThat(wal.isStaleAtPath()).isTrue();
  }

  @Test
  void aWalThatChangedAfterTheCopyIsStaleOnlyWhileItIsInUse() throws Exception {
    linked("a");
    copyOver();
    disk.chmod(db.wal(), true, true);
    assertThat(wal.isStaleAtPath()).isTrue();
    gateway.kill();
    assertThat(wal.isStaleAtPath()).isFalse();
  }

  @Test
  void aWalThatHasLostItsPathIsNotStaleAtIt() throws Exception {
    linked("a");
    delete("wal");
    copyOver();
    assertThat(wal.isStaleAtPath()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aWalThatWasWrittenWithoutANewCommitCameWithTheBackup(int commits) throws Exception {
    Engine holder = linked();
    for (int i = 0; i < commits; i++) {
      holder.run(World.note("a"));
      assertInPlace();
    }
    touch(db.wal());
    copyOver();
    assertThat(wal.isStaleAtPath()).isFalse();
  }

  @Test
  void aWalThatDoesNotMatchItsIndexCameWithTheBackup() throws Exception {
    linked("a");
    disk.write(db.wal(), FakeFormats.walHeader(42, 512));
    assertInPlace();
    copyOver();
    assertThat(wal.isStaleAtPath()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"-1,false", "0,false", "1,true", "65536,true", "65537,false"})
  void newSaltsAreTheProgramsOwnOnlyIfRestartsExplainThem(long restarts, boolean stale)
      throws Exception {
    linked("a");
    long salts = (log(db.wal()).salts() ^ 1) + (restarts << Integer.SIZE);
    disk.write(db.wal(), FakeFormats.walHeader(salts, 512));
    disk.write(db.shm(), FakeFormats.index(new WalReader.WalIndex(salts, 0, 0, 0)));
    copyOver();
    assertThat(wal.isStaleAtPath()).isEqualTo(stale);
  }

  @Test
  void aDamagedWalThatTheNextProgramContinuesIsStillStale() throws Exception {
    Engine holder = linked("a");
    long oneCommit = facts(db.wal()).size();
    holder.run(World.note("b"));
    disk.truncate(db.wal(), oneCommit);
    assertInPlace();
    gateway.kill();
    connect(other, "c");
    copyOver();
    assertThat(wal.isStaleAtPath()).isTrue();
  }

  @Test
  void closingDeletesTheLinksOfAWalThatIsInPlace() throws Exception {
    linked("a");
    wal.close();
    assertThat(links()).isEmpty();
    assertThat(wal.walId()).isEmpty();
  }

  @Test
  void closingKeepsTheLinksOfADeletedWalButNoReference() throws Exception {
    linked("a");
    world.deleteSidecars();
    wal.close();
    assertThat(links()).hasSize(1);
    assertThat(references.files()).isEmpty();
  }

  @Test
  void closingKeepsTheLinksOfAHealedWal() throws Exception {
    linked("a");
    linkStore.noteHeal(links().get(0), Disk.OWNER);
    assertThat(wal.wasHealed()).isTrue();
    wal.close();
    assertThat(links()).hasSize(1);
  }

  @Test
  void closingKeepsTheLinksThatAGuardedProgramCreated() throws Exception {
    world.app().open().write(World.note("a"));
    assertInPlace();
    wal.close();
    assertThat(links()).hasSize(1);
  }
}
