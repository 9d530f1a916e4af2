package dev.walguard.domain.refusal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.model.ImmutableHolders;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.process.Descriptor;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which holders of a database's files make an open unsafe. */
class RefusalPolicyTest {
  private static final DatabaseFiles DB = new DatabaseFiles(Path.of("/srv/a.db"));

  private static Holder writer(long pid, Holder.Role role, boolean retired) {
    return new Holder(pid, "gateway", false, true, role, retired, Optional.empty(), Path.of("fd"));
  }

  private static Holder watcher(Holder.Role role, boolean retired) {
    return new Holder(
        9, Descriptor.WALGUARD, false, false, role, retired, Optional.empty(), Path.of("fd"));
  }

  private static Holders found(Holder... holders) {
    return ImmutableHolders.builder()
        .database(DB.main())
        .addHolders(holders)
        .unseenHolder(false)
        .unseenSplit(false)
        .build();
  }

  @ParameterizedTest
  @CsvSource({
    "true, 1, WAL, false, true",
    "false, 1, WAL, false, false",
    "true, 2, WAL, false, false",
    "true, 1, SHM, false, false",
    "false, 1, WAL, true, true"
  })
  void aReplacedFileBlocksAnOpenOnlyIfItsProcessHoldsAWal(
      boolean replaced, long pid, Holder.Role role, boolean retired, boolean blocked)
      throws Exception {
    assertThat(
            RefusalPolicy.blocksOpen(
                found(writer(1, Holder.Role.MAIN, replaced), writer(pid, role, retired))))
        .isEqualTo(blocked);
  }

  @Test
  void aWatcherThatReadsAReplacedFileDoesNotBlockAnOpen() throws Exception {
    assertThat(
            RefusalPolicy.blocksOpen(
                found(watcher(Holder.Role.MAIN, true), watcher(Holder.Role.WAL, false))))
        .isFalse();
  }

  @Test
  void theWatcherIsNamedOnlyIfNoProgramHoldsTheDeletedWal() throws Exception {
    Holder watcher = watcher(Holder.Role.WAL, true);
    assertThat(
            RefusalPolicy.reasonToRefuse(DB, found(watcher, writer(1, Holder.Role.WAL, true)))
                .orElseThrow())
        .hasMessageStartingWith("[deleted_wal] pid 1 (gateway) still holds");
    assertThat(RefusalPolicy.reasonToRefuse(DB, found(watcher)).orElseThrow())
        .hasMessageStartingWith("[deleted_wal] pid 9 (walguard) still holds");
  }
}
