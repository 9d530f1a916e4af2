package dev.walguard.domain.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how a main file is read together with its WAL and journal, or without them. */
class DatabaseFileSetTest extends RepairCase {
  private DatabaseFileSet open() throws IOException {
    return app.get(DatabaseFileSet.Factory.class)
        .create(new ArrayBytes(disk.read(db.main())), db.wal(), db.journal());
  }

  private void databaseWithWal() throws IOException {
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.notes(1, 1), World.notes(2, 2), World.notes(3, 3));
  }

  private static FileFacts changedAt(FileFacts facts, long time) {
    return new FileFacts(
        facts.id(), facts.kind(), facts.size(), facts.modified(), time, 1, facts.ownership());
  }

  private FileFacts facts(Path file) throws IOException {
    return app.get(FileLookup.class).stat(file).orElseThrow();
  }

  @Test
  void theContentIncludesTheWalAndAnEmptyJournalIsNoSidecar() throws IOException {
    databaseWithWal();
    disk.write(db.journal(), new byte[0]);

    try (DatabaseFileSet files = open()) {
      assertThat(files.files()).containsOnlyKeys(CopyStore.MAIN, CopyStore.WAL);
      assertThat(files.hasContent(new ArrayBytes(content()))).isTrue();
      assertThat(files.hasContent(files.main())).isFalse();
      assertThat(ArrayBytes.all(files.mainAlone())).isEqualTo(disk.read(db.main()));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheJournalOfAnInstallationBelongsToTheMainFile(boolean own) throws IOException {
    notes(1);
    byte[] before = content();
    notes(2);
    journal(own, before, 1, 2);

    try (DatabaseFileSet files = open()) {
      assertThat(ArrayBytes.all(files.mainAlone())).isEqualTo(own ? before : disk.read(db.main()));
      assertThat(files.sidecarState(facts(db.main()), false))
          .isEqualTo(new SnapshotSource.SidecarState(false, !own, 0, false));
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 3", "true, 0"})
  void aWalIsSearchedForDamageOnlyIfNobodyUsesIt(boolean live, long stranded) throws IOException {
    databaseWithWal();
    disk.patch(db.wal(), FakeFormats.WAL_HEADER + FakeFormats.FRAME_HEADER, new byte[] {1});

    try (DatabaseFileSet files = open()) {
      assertThat(files.sidecarState(facts(db.main()), live).strandedCommits()).isEqualTo(stranded);
    }
  }

  @ParameterizedTest
  @CsvSource({"0, false", "1, true"})
  void aMainFileIsNewerOnlyIfItChangedAfterTheWal(long later, boolean newer) throws IOException {
    databaseWithWal();
    FileFacts main = changedAt(facts(db.main()), facts(db.wal()).modified() + later);

    try (DatabaseFileSet files = open()) {
      assertThat(files.sidecarState(main, false))
          .isEqualTo(new SnapshotSource.SidecarState(true, false, 0, newer));
    }
  }

  @Test
  void theJournalIsClosedAgainIfTheWalCannotBeOpened() throws IOException {
    databaseWithWal();
    disk.write(db.journal(), new byte[1]);
    disk.chmod(db.wal(), false, true);

    assertThatThrownBy(this::open).isInstanceOf(AccessDeniedException.class);
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void theSidecarsOfAMissingDatabaseAreCopiedOnlyIfThereIsRoom() throws IOException {
    journal(true, new byte[2048], 1);
    MissingDatabaseSource source = app.get(MissingDatabaseSource.Factory.class).create(db);

    try (Workspace workspace = app.get(WorkspaceOpener.class).open(TEMPORARY, Progress.NONE)) {
      freeSpace(2047);
      assertThatThrownBy(() -> source.take(workspace, true))
          .hasMessage("no space left for a copy of 2.0 KiB");
      freeSpace(2048);
      assertThat(disk.read(source.take(workspace, true))).hasSize(2048);
    }
  }
}
