package dev.walguard.domain.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.model.ImmutableHolders;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests what a diagnosis says about the processes that hold lost files. */
class HolderFindingsTest extends HeldFilesCase {
  private final Holder reader =
      holder(1, "gateway", /* writable= */ false, Holder.Role.MAIN, /* retired= */ true);
  private boolean mainFileMissing;

  private Finding onlyFinding(Holder... holders) {
    Holders found =
        ImmutableHolders.builder()
            .database(db.main())
            .addHolders(holders)
            .unseenHolder(false)
            .unseenSplit(false)
            .build();
    List<Finding> findings = new HolderFindings(db, found, mainFileMissing, copies(holders)).list();
    assertThat(findings).hasSize(1);
    return findings.get(0);
  }

  private static Holder currentWal(long pid) {
    return holder(pid, "gateway", /* writable= */ true, Holder.Role.WAL, /* retired= */ false);
  }

  @Test
  void readerOfAReplacedFileIsOnlyNotedUnlessItSharesTheCurrentWal() {
    assertThat(onlyFinding(reader, currentWal(2)))
        .asString()
        .contains("NOTE", "REPLACED", "Restart it");
    assertThat(onlyFinding(reader, currentWal(1)))
        .asString()
        .contains("PROBLEM", "REPLACED", "before it was replaced");
  }

  @Test
  void readerOfADeletedFileMayHaveItsOnlyCopy() {
    mainFileMissing = true;
    assertThat(onlyFinding(reader).message())
        .contains("the deleted or renamed", "Its rows may exist nowhere else: do not stop it");
  }

  @Test
  void processIsReportedForItsMostSeriousLoss() {
    assertThat(onlyFinding(reader, writer(Holder.Role.SHM), writer(Holder.Role.WAL)))
        .asString()
        .contains("DELETED_WAL", db.wal().toString(), "Its commits may exist nowhere else");
  }

  @Test
  void savedCopyDoesNotMakeItSafeToStopTheHolder() throws Exception {
    save(mainStamp(), SALTS, /* stillHeld= */ true);
    assertThat(onlyFinding(writer(Holder.Role.WAL)).message())
        .contains("A copy is saved in " + FOLDER, "do not stop it");
  }

  @Test
  void holderThatWalguardFollowsIsToBeStopped() throws Exception {
    save(mainStamp(), SALTS, /* stillHeld= */ true);
    assertThat(onlyFinding(writer(Holder.Role.WAL), walguard(Holder.Role.WAL)).message())
        .contains("has saved it in " + FOLDER, "Stop pid 1 (gateway)");
  }

  @Test
  void walguardIsReportedOnlyAsTheLastHolder() {
    assertThat(onlyFinding(walguard(Holder.Role.WAL)).message())
        .startsWith("walguard (pid 9) is still saving");
  }
}
