package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the commands that are suggested for files which this process may not write. */
class PermissionsTest extends RetiredWalFixture {
  private final Permissions permissions = app.get(Permissions.class);

  @Test
  void writableFilesHaveNoObstacleEvenOnAReadOnlyMount() throws Exception {
    disk.mount = Optional.of(new Mounts.Mount("ext4", true));
    assertThat(permissions.obstacles(db, true)).isEmpty();
  }

  @Test
  void aReadOnlyMountHasNoCommand() throws Exception {
    disk.mount = Optional.of(new Mounts.Mount("ext4", true));
    disk.chmod(db.main(), true, false);
    assertThat(permissions.obstacles(db, true))
        .containsExactly(
            "/data/app.db is on a read-only mount. To write to it, remount that read-write.");
  }

  @Test
  void theFolderMattersOnlyIfAFileHasToBeCreatedInIt() throws Exception {
    disk.write(db.shm(), new byte[0]);
    disk.chmod(db.folder(), true, false);
    assertThat(permissions.obstacles(db, true)).isEmpty();
    delete("shm");
    assertThat(permissions.obstacles(db, false)).isEmpty();
    assertThat(permissions.obstacles(db, true))
        .containsExactly(
            "/data belongs to app, has mode 440, and cannot be written by app. To fix that, run: chmod u+rw /data");
  }

  @Test
  void severalObstaclesAreFixedByOneCommand() throws Exception {
    disk.write(db.wal(), new byte[0]);
    disk.chmod(db.main(), true, false);
    disk.chmod(db.wal(), false, true);
    assertThat(permissions.combined(db, true).orElseThrow().message())
        .contains("/data/app.db belongs", "/data/app.db-wal belongs")
        .endsWith("run: chmod u+rw /data/app.db && chmod u+rw /data/app.db-wal");
  }

  @ParameterizedTest
  @CsvSource({
    "true, sudo chown app /data/app.db",
    "false, sudo chown app /data/app.db && chmod u+rw /data/app.db"
  })
  void anotherUsersFileNeedsChmodOnlyIfItsOwnerCannotWriteEither(boolean ownerWrites, String fix)
      throws Exception {
    disk.chmod(db.main(), true, ownerWrites);
    app.program.hook(
        call ->
            call.name().equals("FileLookup.access")
                ? new FileLookup.Access(true, false, "root", "app")
                : call.proceed());
    assertThat(permissions.combined(db, false).orElseThrow().fix()).contains(fix);
  }
}
