package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.Disk;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how a retired generation is saved with its ancestor, and who owns the saved files. */
class RetiredGenerationStoreTest extends RetiredWalTestBase {
  private final RetiredGenerationStore store = app.get(RetiredGenerationStore.class);
  private byte[] wal;

  @BeforeEach
  void writeAWal() throws IOException {
    create(TWO_TABLES);
    wal = wal(World.note("a"));
  }

  private RetiredGeneration waiting() throws IOException {
    return readGenerations().waiting().get(0);
  }

  @Test
  void theSavedAncestorOutlivesAnotherProgramsCheckpoint() throws Exception {
    lose(wal);
    byte[] ancestor = disk.read(db.main());
    store.saveWithAncestor(db, waiting());
    world.outsideWrites(tag(1, "x"));
    assertThat(disk.read(readGenerations().capturedAncestor(waiting()).orElseThrow()))
        .isEqualTo(ancestor);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aMainFileThatChangesBeforeOrDuringTheCopyIsNotKeptAsTheAncestor(boolean before)
      throws Exception {
    lose(wal);
    RetiredGeneration retired = waiting();
    if (before) {
      touchMain();
    } else {
      app.program.before("CaptureStore.save", 1, this::touchMain);
    }
    store.saveWithAncestor(db, retired);
    assertThat(states()).isEmpty();
  }

  @Test
  void aSavedMainFileInAnotherStateIsNoAncestor() throws Exception {
    capture(wal, based());
    world.outsideWrites(tag(1, "x"));
    captureWithMain(new byte[0], seen().cause("replaced"));
    assertThat(readGenerations().capturedAncestor(waiting())).isEmpty();
  }

  @Test
  void theOwnerIsThatOfTheMainFileThenOfACaptureThenOfTheSideFolder() throws Exception {
    Ownership recorded = new Ownership(1, 2, 0600);
    Ownership ofFolder = new Ownership(3, 4, 0700);
    Path capture = capture(wal, seen().owner(recorded));
    app.get(PathChanges.class).setOwnership(db.sideFolder(), ofFolder);
    assertThat(store.ownership(db)).isEqualTo(Disk.OWNER);
    disk.delete(db.main());
    assertThat(store.ownership(db)).isEqualTo(recorded);
    disk.delete(capture);
    assertThat(store.ownership(db)).isEqualTo(ofFolder);
  }

  @Test
  void aCaptureThatIsPassedOverKeepsTheCopiesOfAnEarlierMergeAndStaysDue() throws Exception {
    Optional<Path> replaced = Optional.of(Path.of("/replaced"));
    Optional<Path> ancestor = Optional.of(Path.of("/ancestor"));
    app.get(CaptureLocator.class)
        .setStatus(
            capture(wal, unseen()),
            Disk.OWNER,
            new CaptureStore.CaptureStatus(CaptureStore.State.NEW, replaced, ancestor));

    store.leaveInCapture(db, waiting());

    assertThat(waiting().captures().get(0).status())
        .isEqualTo(new CaptureStore.CaptureStatus(CaptureStore.State.PASSED, replaced, ancestor));
    assertThat(readGenerations().anyDue()).isTrue();
  }
}
