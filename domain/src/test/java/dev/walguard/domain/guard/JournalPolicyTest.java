package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.JournalMode;
import dev.walguard.ports.fs.Mounts;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JournalPolicyTest {
  @ParameterizedTest
  @CsvSource({
    "ext4,3.51.3,true", "ext4,3.51.2,false", "ext4,3.50.7,true", "ext4,3.50.6,false",
        "ext4,3.44.6,true", "ext4,3.45.9,false", "zfs,3.54.1,true",
    "nfs,3.54.1,false", "nfs4,3.54.1,false", "cifs,3.54.1,false", "smb3,3.54.1,false",
        "9p,3.54.1,false", "virtiofs,3.54.1,false", "fuse.virtiofs,3.54.1,false"
  })
  void aNewDatabaseGetsWalWhereThatIsSafe(String type, String sqlite, boolean expected) {
    assertThat(
            JournalPolicy.switchToWal(
                JournalMode.AUTOMATIC, true, Optional.of(new Mounts.Mount(type, false)), sqlite))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "WAL,false,nfs,true",
    "DELETE,true,ext4,false",
    "AUTOMATIC,false,ext4,false",
    "AUTOMATIC,true,,true",
    "AUTOMATIC,true,NFS,false"
  })
  void aChosenModeIsObeyedAndAnExistingDatabaseIsOtherwiseLeftAsItIs(
      JournalMode wanted, boolean isNew, String type, boolean expected) {
    Optional<Mounts.Mount> mount =
        Optional.ofNullable(type).map(name -> new Mounts.Mount(name, false));
    assertThat(JournalPolicy.switchToWal(wanted, isNew, mount, "3.54.1")).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "3.44.5,true",
    "3.49.9,true",
    "3.51.2.1,true",
    "3.52.0,false",
    "4.0.0,false",
    "unknown,false"
  })
  void theWalResetBugIsKnownByVersion(String sqlite, boolean expected) {
    assertThat(JournalPolicy.hasWalResetBug(sqlite)).isEqualTo(expected);
  }
}
