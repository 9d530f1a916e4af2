package dev.walguard.domain.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.model.Event;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.BackupRecords.Entry;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests how a new backup is indexed, and how it puts an older one on hold. */
class BackupSaverTest extends RepairCase {
  @Test
  void holdIsAnnouncedOnceAndNotedByEveryBackup() throws Exception {
    notes(4);
    Path held = backUp();
    notes(1);
    assertThat(dryRun().backup(Optional.empty()).notes()).hasSize(2);
    assertThat(app.jobs().backup(Optional.empty()).notes()).hasSize(2);
    notes(2);
    assertThat(app.jobs().backup(Optional.empty()).notes().get(0).message())
        .contains("protected from automatic deletion", held.toString());
    assertThat(app.eventTypes())
        .containsExactly(Event.Type.BACKUP_HELD, Event.Type.BACKED_UP, Event.Type.BACKED_UP);
    assertThat(app.events.get(0).location()).contains(held);
  }

  @Test
  void identicalBackupsHaveOneEntryInTheIndex() throws Exception {
    notes(1);
    backUp();
    Path backup = backUp();
    assertThat(app.get(BackupRecords.class).index(db))
        .extracting(Entry::name)
        .containsExactly(BackupCatalog.nameOf(backup));
  }
}
