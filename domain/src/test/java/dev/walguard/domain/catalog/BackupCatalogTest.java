package dev.walguard.domain.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests how backups are marked, indexed and chosen. */
class BackupCatalogTest extends RepairCase {
  private final BackupCatalog catalog = app.get(BackupCatalog.class);

  private Path save(String script, String... doubts) throws IOException {
    return catalog.save(
        db,
        new ArrayBytes(bytesOf(script)),
        Stream.of(doubts).map(doubt -> Finding.problem(Finding.Kind.OTHER_SQLITE, doubt)).toList(),
        Disk.OWNER,
        world.machine.now(),
        Progress.NONE);
  }

  private Path saveNotes(int count, String... doubts) throws IOException {
    return save(World.NOTES + World.notes(1, count), doubts);
  }

  private void indexReleasing(Path... released) throws IOException {
    List<String> names = Stream.of(released).map(BackupCatalog::nameOf).toList();
    catalog.setIndex(
        db,
        catalog.completeIndex(db, Progress.NONE).stream()
            .map(entry -> names.contains(entry.name()) ? entry.with(Hold.RELEASED) : entry)
            .toList(),
        Disk.OWNER);
  }

  @Test
  void doubtfulBackupIsMarkedWithItsReasons() throws Exception {
    Path verified = saveNotes(1);
    Path doubtful = saveNotes(2, "First.", "Second.");
    assertThat(new String(disk.read(doubtful.resolve("doubtful")), UTF_8))
        .isEqualTo("First.\nSecond.\n");
    assertThat(catalog.isDoubtful(doubtful)).isTrue();
    assertThat(catalog.isDoubtful(doubtful.resolve(CopyStore.MAIN))).isTrue();
    assertThat(catalog.isDoubtful(verified)).isFalse();
    assertThat(catalog.isDoubtful(verified.resolve(CopyStore.MAIN))).isFalse();
    assertThat(catalog.newestVerified(db)).contains(verified);
  }

  @Test
  void backupIsFoundByItsName() throws Exception {
    saveNotes(1);
    Path second = saveNotes(2);
    assertThat(catalog.find(db, BackupCatalog.nameOf(second))).contains(second);
    assertThat(catalog.find(db, "absent")).isEmpty();
  }

  @Test
  void newestBackupWithDataIsNeitherEmptyNorReleased() throws Exception {
    saveNotes(1);
    Path wanted = saveNotes(2);
    Path released = saveNotes(3);
    Path withoutRows = saveNotes(0);
    save("PRAGMA user_version = 1");
    indexReleasing(released);
    assertThat(catalog.newestWithTables(db)).contains(withoutRows);
    assertThat(catalog.newestWithData(db)).contains(wanted);
  }

  @Test
  void backupWithoutRowsIsChosenIfNoneHasAny() throws Exception {
    Path only = saveNotes(0);
    indexReleasing();
    assertThat(catalog.newestWithData(db)).contains(only);
  }

  @Test
  void backupThatTheIndexLacksIsAssumedToHaveData() throws Exception {
    saveNotes(1);
    indexReleasing();
    Path newest = saveNotes(2);
    assertThat(catalog.newestWithData(db)).contains(newest);
  }

  @Test
  void releasedBackupIsNotOffered() throws Exception {
    Path only = saveNotes(1);
    assertThat(catalog.hasUnreleasedBackup(db)).isTrue();
    indexReleasing(only);
    assertThat(catalog.hasUnreleasedBackup(db)).isFalse();
    assertThat(catalog.newestWithTables(db)).isEmpty();
  }

  @Test
  void rowsComeFromTheIndexOrElseAreCounted() throws Exception {
    saveNotes(1);
    Path indexed = saveNotes(2);
    indexReleasing();
    Path unindexed = saveNotes(3);
    disk.delete(indexed.resolve(CopyStore.MAIN));
    assertThat(catalog.rowsOf(db, indexed, Progress.NONE).map(RowCounts::total)).contains(2L);
    assertThat(catalog.rowsOf(db, unindexed, Progress.NONE).map(RowCounts::total)).contains(3L);
  }

  @Test
  void indexDropsRemovedBackupsAndGainsNewOnes() throws Exception {
    Path removed = saveNotes(1);
    String kept = BackupCatalog.nameOf(saveNotes(2));
    indexReleasing();
    String added = BackupCatalog.nameOf(saveNotes(3));
    disk.delete(removed);
    assertThat(catalog.storedIndex(db)).extracting(Entry::name).containsExactly(kept);
    assertThat(catalog.completeIndex(db, Progress.NONE))
        .extracting(Entry::name)
        .containsExactly(kept, added);
  }

  @Test
  void holdIsDescribedWithTheCommandsToRestoreAndToReleaseIt() throws Exception {
    Path held = saveNotes(4);
    saveNotes(1);
    assertThat(catalog.describeHolds(db, catalog.completeIndex(db, Progress.NONE)))
        .extracting(Finding::message)
        .satisfiesExactly(
            hold ->
                assertThat(hold)
                    .contains("table notes went from 4 rows to 1")
                    .endsWith(MessageText.command("restore", db.main(), "--from", held)),
            release ->
                assertThat(release).endsWith(MessageText.command("accept-reset", db.main())));
  }
}
