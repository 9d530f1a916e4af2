package dev.walguard.darwin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.sqlite.io.DiskLookup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Without locks that belong to a descriptor, a read-only connection keeps the checkpoint off. */
@EnabledOnOs(OS.LINUX)
class OverOlderStandInTest extends DarwinScenarios {
  @Override
  LibSystem system() {
    return new StandInSystem(false);
  }

  @Test
  void twoThreadsCannotHaveOneLockAndTheLoserDoesNotDropTheWinners() throws Exception {
    DarwinFiles files = new DarwinFiles(system(), new DiskLookup());
    try (OpenFile winner = files.open(rig.db, true)) {
      assertThat(winner.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE)).isTrue();
      try (OpenFile loser = files.open(rig.db, true)) {
        assertThat(loser.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE)).isFalse();
      }
      SqlClientProcess other = rig.client();
      other.must("jdbc:sqlite:" + rig.db + "?busy_timeout=1");
      assertThat(other.ask("SELECT key FROM notes")).contains("locked");
    }
  }
}
