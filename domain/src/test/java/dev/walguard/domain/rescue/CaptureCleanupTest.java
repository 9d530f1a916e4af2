package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Finding;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescuedGeneration.Action;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests which captures a rescue removes besides those that it restores. */
class CaptureCleanupTest extends RetiredWalTestBase {
  private static final RescueOptions DISCARD = RescueOptions.builder().discard(true).build();

  @BeforeEach
  void createTheDatabase() throws IOException {
    create(TWO_TABLES);
  }

  @Test
  void anExpiredCaptureOfAnyDatabaseIsRemovedButNotByADryRun() throws Exception {
    byte[] wal = wal(World.note("a"));
    DatabaseFiles gone = new DatabaseFiles(Path.of("/gone/other.db"));
    Path capture =
        app.get(CaptureLocator.class)
            .save(
                gone,
                Disk.OWNER,
                WalCapturer.describe(seen(), log(wal)),
                new ArrayBytes(wal),
                Optional.empty());
    world.machine.pass(CaptureLocator.RETENTION.plusDays(1));

    rescue(DRY);
    assertThat(disk.exists(capture)).isTrue();

    app.rescue();
    assertThat(disk.exists(capture)).isFalse();
  }

  @Test
  void discardingAMergedCaptureIsReported() throws Exception {
    Path capture = capture(wal(World.note("a")), seen());
    mark(capture, CaptureStore.State.MERGED_IN_PART);

    assertThat(app.jobs().rescue(DISCARD).findings())
        .extracting(Finding::message)
        .containsExactly("Removed the saved copy in " + capture + ".");
  }

  @Test
  void discardingTheCaptureOfADeletedFolderLeavesNothingInTheHome() throws Exception {
    byte[] wal = wal(World.note("a"));
    CaptureManifest manifest = WalCapturer.describe(seen(), log(wal));
    disk.delete(db.folder());
    app.get(CaptureLocator.class)
        .save(db, Disk.OWNER, manifest, new ArrayBytes(wal), Optional.empty());

    assertThat(actions(app.jobs().rescue(DISCARD))).containsExactly(Action.DISCARDED);
    assertThat(disk.list(World.HOME.resolve("saved"))).isEmpty();
  }
}
