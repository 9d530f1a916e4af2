package dev.walguard.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.linux.NativeFiles;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.support.Rig;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A neighbour in exclusive locking mode uses no {@code -shm}, which must not look like a loss. */
@EnabledOnOs(OS.LINUX)
@Timeout(60)
class ExclusiveNeighbourTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aNeighbourThatKeepsItsLockIsNoProblem() throws Exception {
    rig.create("WAL");
    SqlClientProcess neighbour = rig.outsider();
    neighbour.must("PRAGMA locking_mode = EXCLUSIVE");
    neighbour.must(Rig.insertion("neighbour"));

    rig.walGuard().checkBeforeOpen(rig.db);
    Holders found = rig.walGuard().holders(rig.db);

    assertThat(found.holders()).isNotEmpty().noneMatch(Holder::retired);
    assertThat(found.unseenSplit()).isFalse();
  }

  @Test
  void aWalThatTheNeighbourTakesOverAsTheGuardClosesLeavesNothingWaiting() throws Exception {
    rig.create("WAL");
    Connection guarded = rig.guarded();
    Rig.run(guarded, Rig.insertion("guarded"));
    // This is the lock of a neighbour that is waiting to become exclusive.
    try (OpenFile waiting = new NativeFiles(new DiskLookup()).open(rig.db, false)) {
      assertThat(waiting.tryLock(LockRange.SHARED, OpenFile.Lock.READ)).isTrue();
      guarded.close();
    }
    assertThat(rig.files().wal()).exists();
    rig.outsideWrites("PRAGMA locking_mode = EXCLUSIVE;" + Rig.insertion("exclusive"));
    rig.outsideWrites(Rig.insertion("later"));

    assertThat(rig.walGuard().diagnose(rig.db).findings()).noneMatch(Finding::isProblem);
    assertThat(Rig.keys(rig.db)).containsExactly("base", "guarded", "exclusive", "later");
  }
}
