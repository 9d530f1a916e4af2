package dev.walguard.domain.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the checks of the files that a job is asked to work on. */
class JobFilesTest {
  private final World world = new World();
  private final Disk disk = world.disk;
  private final DatabaseFiles db = world.db;
  private final JobFiles files = world.app().get(JobFiles.class);

  @BeforeEach
  void createTheDatabase() throws IOException {
    world.create(World.NOTES);
  }

  @Test
  void aMissingFileAndAFolderAreNoDatabase() throws Exception {
    assertThat(files.mainFile(db).size()).isPositive().isEqualTo(files.size(db));
    assertThat(files.isMissing(db)).isFalse();

    disk.delete(db.main());
    assertThat(files.isMissing(db)).isTrue();
    assertThatThrownBy(() -> files.mainFile(db)).hasMessageContaining("does not exist");

    disk.folder(db.main());
    assertThatThrownBy(() -> files.mainFile(db)).hasMessageContaining("not a regular file");
  }

  @Test
  void theSideFolderIsFoundOnceItExists() throws Exception {
    assertThat(files.sideFolder(db)).isEmpty();
    assertThat(files.exists(db.sideFolder())).isFalse();

    disk.folder(db.sideFolder());
    assertThat(files.sideFolder(db)).isPresent();
    assertThat(files.exists(db.sideFolder())).isTrue();
  }

  @Test
  void aHardLinkIsTheMainFileAndACopyIsNot() throws Exception {
    disk.link(db.main(), Path.of("/data/link.db"));
    disk.write(Path.of("/data/copy.db"), disk.read(db.main()));

    assertThat(files.isMainFile(db, Path.of("/data/link.db"))).isTrue();
    assertThat(files.isMainFile(db, Path.of("/data/copy.db"))).isFalse();
  }

  @Test
  void anUnwritableDatabaseIsRefusedWithTheCommandThatFixesIt() throws Exception {
    disk.chmod(db.main(), true, false);

    assertThat(World.assertRefused(Cause.READ_ONLY, () -> files.requireWritable(db)).explanation())
        .startsWith("Nothing was changed. Only walguard recover")
        .endsWith("chmod u+rw /data/app.db");
  }

  @Test
  void onAReadOnlyMountTheCommandIsRecover() throws Exception {
    disk.chmod(db.main(), true, false);
    disk.mount = Optional.of(new Mounts.Mount("ext4", true));

    assertThat(World.assertRefused(Cause.READ_ONLY, () -> files.requireWritable(db)))
        .hasMessageContaining("To write a repaired copy elsewhere, run: walguard recover");
  }

  @Test
  void recoverIsNotSuggestedForAMissingDatabase() throws Exception {
    disk.delete(db.main());
    disk.chmod(db.folder(), true, false);

    assertThat(World.assertRefused(Cause.READ_ONLY, () -> files.requireWritable(db)))
        .hasMessageNotContaining("recover");
  }

  @Test
  void anUnusedOutputPathIsResolved() throws Exception {
    disk.symlink(Path.of("/link"), db.folder());

    assertThat(files.requireUnusedPath(db, Path.of("/link/new.db")))
        .isEqualTo(Path.of("/data/new.db"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-wal", "-journal"})
  void anOutputPathWithAFileOrALeftoverSidecarIsRefused(String suffix) throws Exception {
    disk.write(Path.of("/data/new.db" + suffix), new byte[1]);

    assertThatThrownBy(() -> files.requireUnusedPath(db, Path.of("/data/new.db")))
        .hasMessageContaining("new.db" + suffix + " already exists");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-wal", "-shm", "-journal"})
  void theNameOfTheDatabasesOwnSidecarIsNoOutputPath(String suffix) {
    assertThatThrownBy(() -> files.requireUnusedPath(db, Path.of(db.main() + suffix)))
        .hasMessageContaining("a name that SQLite keeps");
  }
}
