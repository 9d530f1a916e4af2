package dev.walguard.domain.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.ports.engine.IntegrityChecker;
import java.io.IOException;

/** A test fixture with a workspace in which copies of the database are examined. */
abstract class SnapshotCase extends RepairCase {
  /** A use of a snapshot while it is open. */
  interface Use {
    void accept(ExaminedSnapshot examined) throws Exception;
  }

  void examine(Use use) throws Exception {
    try (Workspace workspace = app.get(WorkspaceOpener.class).open(TEMPORARY, app.progress);
        ExaminedSnapshot examined =
            app.get(SnapshotExaminer.class)
                .examine(
                    workspace,
                    db,
                    app.get(LiveDatabaseReader.Factory.class).create(db),
                    RecoverySources.NONE,
                    /* thorough= */ false)) {
      assertThat(disk.list(workspace.scratch().folder()))
          .as("copies kept")
          .containsExactly(examined.snapshot());
      use.accept(examined);
    }
  }

  /** Three indexed notes, on pages that end in so many reserved bytes, of which the last is 1. */
  void notesWithReservedBytes(int count) throws IOException {
    Tables tables = Tables.of(World.NOTES + World.BY_BODY + World.notes(1, 3));
    tables.header = tables.header.toBuilder().reservedBytes(count).build();
    world.save(tables.sheets());
    for (int page = 1; page <= 3; page++) {
      setLastByte(page, 1);
    }
  }

  void setLastByte(int page, int value) throws IOException {
    disk.patch(db.main(), (long) page * Sheets.PAGE_SIZE - 1, new byte[] {(byte) value});
  }

  void sqliteSays(IntegrityChecker.Topic topic, String object, String text) {
    stub("IntegrityChecker.inspect", call -> complaint(topic, object, text));
  }
}
