package dev.walguard.domain.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests what a diagnosis says about lost data and held backups. */
class BackupCheckTest extends RepairCase {
  private BackupFindings check(boolean split) throws IOException {
    return app.get(BackupCheck.class).check(db, split, Optional.empty(), Progress.NONE);
  }

  private Path backUpNotes(int count) throws Exception {
    notes(count);
    return backUp();
  }

  @Test
  void heldBackupIsOnlyNoted() throws Exception {
    backUpNotes(4);
    backUpNotes(1);
    BackupFindings found = check(/* split= */ false);
    assertThat(found.findings()).hasSize(2);
    assertThat(found.emptied()).isFalse();
  }

  @Test
  void lossNamesItsOwnBackupOnceAndOtherHeldBackupsToo() throws Exception {
    Path earlier = backUpNotes(4);
    backUpNotes(1);
    Path last = backUpNotes(2);
    backUpNotes(0);
    disk.truncate(db.main(), 0);
    BackupFindings found = check(/* split= */ false);
    assertThat(found.emptied()).isTrue();
    assertThat(found.findings()).hasSize(3).last().asString().contains(earlier.toString());
    assertThat(app.diagnose().nextCommand())
        .contains(MessageText.command("restore", db.main(), "--from", last));
  }

  @Test
  void databaseIsNotOpenedDuringASplit() throws Exception {
    backUpNotes(1);
    world.outsideWrites("DROP TABLE notes");
    assertThat(check(/* split= */ true).findings()).isEmpty();
    assertThat(check(/* split= */ false).shouldRestoreNewest()).isTrue();
  }
}
