package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the checkpoint that walguard runs without SQLite. */
class WalCheckpointTest extends RetiredWalTestBase {
  private boolean checkpoint() throws IOException {
    try (WalCheckpoint checkpoint =
        app.get(WalCheckpoint.Factory.class)
            .create(db, app.get(OpenFiles.class).open(db.main(), true))) {
      return checkpoint.run();
    }
  }

  @Test
  void theMainFileGetsItsCommittedSizeAndSurvivesAPowerCut() throws Exception {
    create(TWO_TABLES);
    disk.write(db.wal(), wal(World.note("a"), tag(1, "x")));
    int size = disk.read(db.main()).length;
    disk.truncate(db.main(), size + Sheets.PAGE_SIZE);

    assertThat(checkpoint()).isTrue();

    world.machine.losePower(new Random(1));
    assertThat(disk.read(db.main())).hasSize(size);
    assertThat(disk.exists(db.wal())).isFalse();
    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
    assertThat(world.rows("tags")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"1", "2", "3"})
  void aCopyOverTheMainFileStopsTheCheckpointAtOnce(int check) throws Exception {
    create(TWO_TABLES);
    disk.write(db.wal(), wal(World.note("a"), tag(1, "x")));
    byte[] backup = Tables.of(World.NOTES).sheets().bytes();
    AtomicInteger checks = new AtomicInteger();
    OpenFile.Mark mark =
        new OpenFile.Mark() {
          @Override
          public boolean erased() throws IOException {
            if (checks.incrementAndGet() == check) {
              disk.write(db.main(), backup);
            }
            return checks.get() >= check;
          }

          @Override
          public void close() {
            checks.set(-1);
          }
        };
    app.program.hook(
        call -> call.name().equals("OpenFile.mark") ? Optional.of(mark) : call.proceed());

    assertThat(checkpoint()).isFalse();

    assertThat(disk.read(db.main())).isEqualTo(backup);
    assertThat(disk.exists(db.wal())).isTrue();
    assertThat(checks).as("the mark is closed").hasValue(-1);
  }
}
