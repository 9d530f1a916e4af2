package dev.walguard.domain.refusal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.fakes.Program;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the file name that is suggested for the output of a recovery. */
class RecoveryOutputTest {
  private final World world = new World();
  private final Program program = world.machine.start("app");

  private Path suggest() throws IOException {
    return RecoveryOutput.suggest(program.port(FileLookup.class), world.db, Path.of("/spare"));
  }

  @Test
  void theOutputLiesBesideTheDatabase() throws Exception {
    assertThat(suggest()).isEqualTo(Path.of("/data/recovered-app.db"));
  }

  @Test
  void aNameIsSkippedIfItsFileOrWalOrJournalExists() throws Exception {
    for (String name :
        List.of("recovered-app.db", "recovered-2-app.db-wal", "recovered-3-app.db-journal")) {
      world.disk.write(world.db.folder().resolve(name), new byte[0]);
    }
    assertThat(suggest()).isEqualTo(Path.of("/data/recovered-4-app.db"));
  }

  @Test
  void aReadOnlyFolderGivesWayToTheCurrentFolderAndThenToTheLastResort() throws Exception {
    Path current = world.disk.folder(Path.of("/current"));
    program.hook(call -> call.name().equals("FileLookup.resolve") ? current : call.proceed());
    world.disk.chmod(world.db.folder(), true, false);
    assertThat(suggest()).isEqualTo(current.resolve("recovered-app.db"));
    world.disk.chmod(current, true, false);
    assertThat(suggest()).isEqualTo(Path.of("/spare/recovered-app.db"));
  }
}
