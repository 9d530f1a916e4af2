package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.format.WalReader;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how a backup's WAL that was copied over the open WAL is told from the open WAL itself. */
class SidecarOverwritesTest extends WalCheckFixture {
  @BeforeEach
  void checkOnce() throws IOException {
    start(Optional.of(db.shm()));
    check();
  }

  @Test
  void aWalThatOnlySqliteWroteIsNoCopy() throws IOException {
    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
    commit();
    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
    engine.checkpoint();
    disk.truncate(db.wal(), 0);
    writeIndex(salts + 1, 0);
    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
    commit();
    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
    assertThat(check()).isEmpty();
    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm"})
  void aBackupOfThisSameWalIsNoticedByItsTruncation(String file) throws IOException {
    rewrite(path(file));

    assertThat(integrity.wasOverwrittenByCopy()).isTrue();
  }

  @Test
  void aCopyIsNoticedAfterTheWalHasRestarted() throws IOException {
    engine.checkpoint();
    commit();
    check();
    rewrite(db.wal());

    assertThat(integrity.wasOverwrittenByCopy()).isTrue();
  }

  @Test
  void aCopyWithoutCommitsIsNotWorthKeeping() throws IOException {
    disk.write(db.wal(), FakeFormats.walHeader(salts, Sheets.PAGE_SIZE));

    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
  }

  @Test
  void aCopiedIndexOfAnotherWalSaysNothingAboutThisWal() throws IOException {
    disk.write(db.shm(), FakeFormats.index(new WalReader.WalIndex(salts + 1, 9, 0, 0)));

    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
  }

  @Test
  void anIndexThatTheGuardHasResetIsNoCopy() throws IOException {
    rewrite(db.shm());
    integrity.noteIndexReset();

    assertThat(integrity.wasOverwrittenByCopy()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0, true", "100, false"})
  void aShorterWalIsAnOlderCopyOnlyIfItEndsWithAWholeFrame(int rest, boolean copy)
      throws IOException {
    writeIndex(salts, 1);
    disk.truncate(db.wal(), endOfFrame(1) + rest);

    assertThat(integrity.wasOverwrittenByCopy()).isEqualTo(copy);
  }

  @Test
  void aWalThatLacksACommitSinceTheLastCheckIsAnOlderCopy() throws IOException {
    commit();
    disk.truncate(db.wal(), endOfFrame(2));

    assertThat(integrity.wasOverwrittenByCopy()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"568, true", "592, true", "569, false", "4152, true", "65592, true", "65593, false"})
  void aFrameBoundaryIsRecognizedForEveryPageSize(long size, boolean boundary) {
    assertThat(SidecarOverwrites.endsAtFrameBoundary(size)).isEqualTo(boundary);
  }

  @Test
  void closingReleasesTheMarksOnBothSidecars() throws IOException {
    SidecarOverwrites overwrites =
        new SidecarOverwrites(
            app.get(SidecarOpener.class).open(db.wal(), Optional.of(db.shm()), false));
    overwrites.noteIntact(salts);
    overwrites.markShm();

    overwrites.close();
    integrity.close();

    assertThatThrownBy(overwrites::shmWasEmptied).hasMessageContaining("closed");
    assertThatThrownBy(() -> overwrites.walWasEmptiedWithin(salts)).hasMessageContaining("closed");
    assertThatThrownBy(integrity::wasOverwrittenByCopy).hasMessageContaining("closed");
  }
}
