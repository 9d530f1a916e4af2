package dev.walguard.domain.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.FileStamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which saved copies are matched with the lost files that processes hold. */
class HeldCopiesTest extends HeldFilesCase {
  private final Holder main = writer(Holder.Role.MAIN);
  private final Holder wal = writer(Holder.Role.WAL);

  @ParameterizedTest
  @CsvSource({"0, 0, false, true", "0, 1, false, false", "0, 1, true, true", "1, 0, true, false"})
  void copyOfAMainFileHasItsInodeAndItsTimeUnlessItWasStillWritten(
      long inodeOffset, long age, boolean stillHeld, boolean matches) throws Exception {
    FileStamp now = mainStamp();
    RetiredGeneration copy =
        save(
            new FileStamp(
                now.inode() + inodeOffset, now.size(), now.modified() - age, now.changed()),
            SALTS,
            stillHeld);
    assertThat(copies(main).contains(copy)).isEqualTo(matches);
  }

  @Test
  void copyOfAWalHasItsSalts() throws Exception {
    RetiredGeneration copy = save(mainStamp(), SALTS, /* stillHeld= */ true);
    RetiredGeneration other = save(mainStamp(), SALTS + 1, /* stillHeld= */ true);
    assertThat(copies(wal).contains(copy)).isTrue();
    assertThat(copies(wal).contains(other)).isFalse();
    assertThat(copies(wal).locationOf(wal)).contains(FOLDER);
  }

  @Test
  void fileIsFollowedOnlyIfItIsSavedAndWalguardHoldsThatVeryFile() throws Exception {
    assertThat(copies(wal, walguard(Holder.Role.WAL)).isFollowed(wal)).isFalse();
    save(mainStamp(), SALTS, /* stillHeld= */ true);
    assertThat(copies(wal, walguard(Holder.Role.WAL)).isFollowed(wal)).isTrue();
    assertThat(copies(wal, walguard(Holder.Role.MAIN)).isFollowed(wal)).isFalse();
  }

  @Test
  void walWithoutCommitsIsFollowedWithoutACopy() throws Exception {
    disk.truncate(wal.descriptor(), 0);
    assertThat(copies(wal, walguard(Holder.Role.WAL)).isFollowed(wal)).isTrue();
  }
}
