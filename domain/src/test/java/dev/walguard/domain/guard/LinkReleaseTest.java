package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.ports.format.WalReader;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests when the kept links are removed after SQLite has closed a WAL without checkpointing it. */
class LinkReleaseTest extends RetiredWalFixture {
  private final SidecarLinks sidecarLinks = app.get(SidecarLinks.Factory.class).create(db);

  @ParameterizedTest
  @CsvSource({"none, false", "finished, false", "failed, true"})
  void anUnusedWalAtItsPathKeepsItsLinksOnlyAfterAFailedCheckpoint(String checkpoint, boolean kept)
      throws IOException {
    Engine engine = connect(gateway, "a");
    link();
    if (!checkpoint.equals("none")) {
      engine.checkpoint(checkpoint.equals("failed") ? 0 : Integer.MAX_VALUE);
    }
    gateway.kill();

    assertThat(linksAreKept()).isEqualTo(kept);
  }

  @Test
  void anIndexThatWasRebuiltAtTheOpenIsNoFailedCheckpoint() throws IOException {
    world.outsideCrashesAfter(World.note("a"));
    connect(gateway);
    link();
    gateway.kill();

    assertThat(linksAreKept()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0, 1, true", "0, 0, false", "1, 1, false"})
  void aLaterWriteToTheMainFileCountsAsACheckpointOnlyIfItBypassedTheIndex(
      long otherSalts, long frames, boolean kept) throws IOException {
    connect(gateway, "a");
    link();
    writeIndex(log(db.wal()).salts() + otherSalts, frames);
    touch(db.main());
    world.deleteSidecars();

    assertThat(linksAreKept()).isEqualTo(kept);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMainFileThatWasNotWrittenAfterBothTheLinkingAndTheLastCommitProvesNothing(
      boolean beforeLinking) throws IOException {
    Engine engine = connect(gateway, "a");
    touch(db.main());
    link();
    if (!beforeLinking) {
      touch(db.main());
      engine.run(World.note("b"));
    }
    writeIndex(0, 0);
    world.deleteSidecars();

    assertThat(linksAreKept()).isTrue();
  }

  @Test
  void linksToAnEarlierWalAreToldFromThoseToTheOpenOne() throws IOException {
    connect(gateway, "a");
    assertThat(sidecarLinks.existForOtherThan(link())).isFalse();
    world.deleteSidecars();
    connect(other);

    assertThat(sidecarLinks.existForOtherThan(openSidecars())).isTrue();
  }

  private OpenSidecars openSidecars() throws IOException {
    return app.get(SidecarOpener.class).open(db.wal(), Optional.of(db.shm()), false);
  }

  private OpenSidecars link() throws IOException {
    OpenSidecars sidecars = openSidecars();
    sidecarLinks.renew(facts(db.main()), facts(db.wal()), sidecars, SidecarLinks.Timing.SYNCED);
    return sidecars;
  }

  private void writeIndex(long salts, long frames) throws IOException {
    disk.patch(db.shm(), 0, FakeFormats.index(new WalReader.WalIndex(salts, frames, 0, 0)));
  }

  private boolean linksAreKept() throws IOException {
    sidecarLinks.release(app.program.open(db.main(), false));
    return !world.side("links").isEmpty();
  }
}
