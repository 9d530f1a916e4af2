package dev.walguard.domain.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.Mounts;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which mounts are reported as a risk to a database. */
class MountWarningsTest {
  private static List<String> singleFile(boolean readOnly, boolean walMode) {
    return MountWarnings.of(new Mounts.Mount("ext4", readOnly, /* mountPoint= */ true), walMode);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void singleFileMountLeavesTheWalOutside(boolean readOnly) {
    assertThat(singleFile(readOnly, /* walMode= */ true))
        .singleElement()
        .asString()
        .contains("-wal and -shm are outside", "Commits in the WAL are lost");
  }

  @Test
  void singleFileMountLeavesTheJournalOutsideUnlessItIsReadOnly() {
    assertThat(singleFile(/* readOnly= */ false, /* walMode= */ false))
        .singleElement()
        .asString()
        .contains("-journal is outside", "the journal is lost");
    assertThat(singleFile(/* readOnly= */ true, /* walMode= */ false)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "fakeowner, false, locks may not reach",
    "fuse.grpcfuse, true, shared memory may not reach",
    "nfs4, true, WAL mode on nfs4"
  })
  void sharedFolderIsWarnedAboutOnce(String type, boolean walMode, String words) {
    assertThat(MountWarnings.of(new Mounts.Mount(type, false), walMode))
        .singleElement()
        .asString()
        .contains(words);
  }
}
