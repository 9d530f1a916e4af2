package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SidecarLinksTest extends RetiredWalFixture {
  private final SidecarLinks sidecarLinks = app.get(SidecarLinks.Factory.class).create(db);
  private Engine engine;
  private OpenSidecars sidecars;

  private void hold(String... bodies) throws IOException {
    engine = connect(gateway, bodies);
    sidecars = app.get(SidecarOpener.class).open(db.wal(), Optional.of(db.shm()), false);
    renew();
  }

  private void renew() throws IOException {
    sidecarLinks.renew(facts(db.main()), facts(db.wal()), sidecars, SidecarLinks.Timing.SYNCED);
  }

  private SidecarLinkStore.LinkPair links() throws IOException {
    return sidecarLinks.existingLinks().orElseThrow();
  }

  private Optional<FileStamp> recorded() throws IOException {
    return app.get(SidecarLinkStore.class).baseline(links()).map(SidecarLinkStore.Baseline::main);
  }

  private Optional<FileStamp> proven(boolean watched) throws IOException {
    return sidecarLinks
        .proveBaseline(app.program.open(db.main(), false), sidecars, watched)
        .map(SidecarLinkStore.Baseline::main);
  }

  private List<Path> linksAfterRelease() throws IOException {
    try (OpenFile main = app.get(OpenFiles.class).open(db.main(), false)) {
      sidecarLinks.release(main);
    }
    assertThat(sidecarLinks.existingLinks()).isEmpty();
    return world.side("links");
  }

  @Test
  void bothSidecarsAreLinkedAndTheRecordFollowsEachCheckpoint() throws IOException {
    hold("a");
    assertThat(facts(links().walLink()).id()).isEqualTo(facts(db.wal()).id());
    assertThat(facts(links().shmLink()).id()).isEqualTo(facts(db.shm()).id());
    assertThat(recorded()).contains(stamp());
    engine.checkpoint();
    renew();
    assertThat(recorded()).contains(stamp());
  }

  @Test
  void aMainFileInTheMiddleOfACheckpointIsNotRecorded() throws IOException {
    hold("a");
    FileStamp before = stamp();
    engine.hold(LockRange.CHECKPOINT);
    touch(db.main());
    renew();
    assertThat(recorded()).contains(before);
  }

  @Test
  void aRecordThatAnotherProcessHasWrittenIsNotWrittenAgain() throws IOException {
    hold("a");
    Map<Path, String> before = disk.snapshot(db.sideFolder());
    app.get(SidecarLinks.Factory.class)
        .create(db)
        .renew(facts(db.main()), facts(db.wal()), sidecars, SidecarLinks.Timing.SYNCED);
    assertThat(disk.snapshot(db.sideFolder())).isEqualTo(before);
  }

  @Test
  void linksThatWereRemovedAreMadeAgain() throws IOException {
    hold("a");
    disk.delete(db.sideFolder());
    assertThat(sidecarLinks.existingLinks()).isEmpty();
    renew();
    assertThat(recorded()).contains(stamp());
  }

  @Test
  void linksThatAreInPlaceAreNotMadeAgain() throws IOException {
    hold("a");
    app.program.fail("SidecarLinkStore.createLinks", broken);
    engine.checkpoint();
    renew();
    assertThat(recorded()).contains(stamp());
  }

  @Test
  void withoutLinksTheMainFileIsStillKnownFromMemory() throws IOException {
    app.program.fail("SidecarLinkStore.createLinks", broken);
    hold("a");
    engine.checkpoint();
    renew();
    assertThat(sidecarLinks.existingLinks()).isEmpty();
    assertThat(sidecarLinks.wasHealedSinceNoted()).isFalse();
    assertThat(proven(false)).contains(stamp());
  }

  @Test
  void aCheckpointThatAnotherProcessRecordedCountsAsProof() throws IOException {
    hold("a");
    engine.checkpoint();
    assertThat(proven(false)).isEmpty();
    app.get(SidecarLinks.Factory.class)
        .create(db)
        .renew(facts(db.main()), facts(db.wal()), sidecars, SidecarLinks.Timing.SYNCED);
    assertThat(proven(false)).contains(stamp());
  }

  @Test
  void whatWasProvenOnceStaysProvenAlthoughTheRecordIsOlder() throws IOException {
    hold("a");
    disk.chmod(db.main(), true, true);
    assertThat(proven(false)).isEmpty();
    assertThat(proven(true)).contains(stamp());
    assertThat(proven(false)).contains(stamp());
  }

  @Test
  void aProofThatFailedDoesNotForgetTheBaseline() throws IOException {
    app.program.fail("SidecarLinkStore.createLinks", broken);
    hold("a");
    disk.chmod(db.main(), true, true);
    assertThat(proven(false)).isEmpty();
    assertThat(proven(true)).contains(stamp());
  }

  @Test
  void aHealIsReportedOnceAndNotToProcessesThatOpenedLater() throws IOException {
    hold("a");
    assertThat(sidecarLinks.wasHealedSinceNoted()).isFalse();
    app.get(SidecarLinkStore.class).noteHeal(links(), Disk.OWNER);
    assertThat(sidecarLinks.wasHealedSinceNoted()).isTrue();
    sidecarLinks.noteHeal();
    assertThat(sidecarLinks.wasHealedSinceNoted()).isFalse();
    SidecarLinks later = app.get(SidecarLinks.Factory.class).create(db);
    later.renew(facts(db.main()), facts(db.wal()), sidecars, SidecarLinks.Timing.SYNCED);
    assertThat(later.wasHealedSinceNoted()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void theLinksGoOnceSqliteHasCheckpointedAndDeletedTheWal(int commits) throws IOException {
    hold(Collections.nCopies(commits, "a").toArray(String[]::new));
    engine.close();
    world.outsideWrites(World.note("later"));
    assertThat(linksAfterRelease()).isEmpty();
  }

  @Test
  void thePagesProveTheCheckpointWhenTheIndexWasReset() throws IOException {
    hold("a", "b");
    engine.close();
    disk.truncate(links().shmLink(), 0);
    assertThat(linksAfterRelease()).isEmpty();
  }

  @Test
  void theLinksStayWhileTheWalIsAtItsPath() throws IOException {
    hold("a");
    engine.checkpoint();
    assertThat(linksAfterRelease()).hasSize(1);
  }

  @Test
  void theLinksOfADeletedWalStayWhileTheMainFileLacksItsCommits() throws IOException {
    hold("a");
    world.deleteSidecars();
    gateway.kill();
    assertThat(linksAfterRelease()).hasSize(1);
  }
}
