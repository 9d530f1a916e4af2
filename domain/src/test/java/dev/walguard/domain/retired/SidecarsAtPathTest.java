package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.model.Event;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the saving and removal of sidecars whose database has been deleted. */
class SidecarsAtPathTest extends RetiredWalTestBase {
  private byte[] wal;

  @BeforeEach
  void deleteTheDatabase() throws IOException {
    create(TWO_TABLES);
    wal = wal(World.note("a"), World.note("b"));
    disk.delete(db.main());
  }

  private void saveAndRemove() throws IOException {
    app.get(SidecarsAtPath.class).saveAndRemove(db, app.sink());
    assertThat(world.files()).containsOnlyKeys(db.folder());
  }

  private byte[] announcedCopy(String name) throws IOException {
    assertThat(app.eventTypes()).containsExactly(Event.Type.CAPTURED);
    return disk.read(app.events.get(0).location().orElseThrow().resolve(name));
  }

  @Test
  void aJournalIsSetAside() throws Exception {
    disk.write(db.journal(), new byte[] {1, 2});
    saveAndRemove();
    assertThat(announcedCopy(CopyStore.JOURNAL)).containsExactly(1, 2);
  }

  @Test
  void aWalWithoutAReadableCommitIsSetAside() throws Exception {
    disk.write(db.wal(), new byte[] {1, 2});
    saveAndRemove();
    assertThat(announcedCopy(CopyStore.WAL)).containsExactly(1, 2);
    assertThat(states()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aWalWithCommitsIsCapturedEvenIfTheyFollowDamage(boolean damaged) throws Exception {
    if (damaged) {
      wal[(int) log(wal).committed().get(0).offset()] ^= 1;
    }
    disk.write(db.wal(), wal);
    disk.write(db.shm(), new byte[8]);
    saveAndRemove();
    assertThat(announcedCopy(CopyStore.WAL)).isEqualTo(wal);
    assertThat(states()).containsExactly(CaptureStore.State.NEW);
  }

  @Test
  void anEmptyWalIsRemovedWithoutACopy() throws Exception {
    disk.write(db.wal(), new byte[0]);
    saveAndRemove();
    assertThat(app.events).isEmpty();
  }
}
