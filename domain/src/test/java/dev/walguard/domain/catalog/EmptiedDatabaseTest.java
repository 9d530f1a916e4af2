package dev.walguard.domain.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Progress;
import dev.walguard.ports.store.BackupRecords.Emptied;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how the loss of a database's data is recorded, described and cleared. */
class EmptiedDatabaseTest extends RepairCase {
  private final EmptiedDatabase emptied = app.get(EmptiedDatabase.class);

  private static Emptied lossIn(Path backup) {
    return new Emptied(Instant.EPOCH, List.of("notes"), Optional.of(BackupCatalog.nameOf(backup)));
  }

  private Path backUpNotes(int count) throws Exception {
    notes(count);
    return backUp();
  }

  @Test
  void lostTablesComeFromTheSchemaMapOrElseFromTheBackup() throws Exception {
    backUpNotes(1);
    world.outsideWrites("CREATE TABLE tags(a)");
    rememberSchema();
    assertThat(emptied.lossIfEmpty(db).orElseThrow().tables()).containsExactly("notes", "tags");
    emptied.forgetTables(db);
    assertThat(emptied.lossIfEmpty(db).orElseThrow().tables()).containsExactly("notes");
  }

  @Test
  void lossIsRecordedOnceAndUntilItIsForgotten() throws Exception {
    Emptied loss = lossIn(backUpNotes(1));
    assertThat(emptied.remember(db, loss, Disk.OWNER)).isTrue();
    assertThat(emptied.remember(db, loss, Disk.OWNER)).isFalse();
    assertThat(emptied.chooseLoss(db, Optional.empty(), Progress.NONE)).contains(loss);
    emptied.forget(db, Disk.OWNER);
    assertThat(emptied.recorded(db)).isEmpty();
  }

  @Test
  void recordThatCannotBeReadIsForgottenToo() throws Exception {
    emptied.remember(db, emptied.unknownLoss(), Disk.OWNER);
    failOnce("BackupRecords.emptied", new IOException("not JSON"));
    emptied.forget(db, Disk.OWNER);
    assertThat(emptied.recorded(db)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2, false", "3, true", "4, true"})
  void laterLossReplacesTheRecordedOneOnlyIfItsBackupHasAsManyRows(int rows, boolean replaces)
      throws Exception {
    Emptied recorded = lossIn(backUpNotes(3));
    world.create(World.NOTES + World.notes(11, 10 + rows));
    Emptied noticed = lossIn(backUp());
    emptied.remember(db, recorded, Disk.OWNER);
    assertThat(emptied.chooseLoss(db, Optional.of(noticed), Progress.NONE))
        .contains(replaces ? noticed : recorded);
  }

  @ParameterizedTest
  @CsvSource({"notes, 4, true", "notes, 1, false", "other, 4, false"})
  void dataIsBackIfTheTablesAreAndTheirRowsHaveNotCollapsed(
      String table, long rows, boolean restored) throws Exception {
    Emptied loss = lossIn(backUpNotes(4));
    assertThat(emptied.isRestored(db, loss, new RowCounts(Map.of(table, rows)), Progress.NONE))
        .isEqualTo(restored);
  }

  @Test
  void adviceIsToRescueIfPossibleAndOtherwiseToRestore() throws Exception {
    Path backup = backUpNotes(1);
    String restore = MessageText.command("restore", db.main(), "--from", backup);
    assertThat(emptied.warning(db, lossIn(backup))).endsWith(restore);
    assertThat(emptied.findings(db, lossIn(backup), Optional.empty()).get(0).message())
        .endsWith(restore);
    assertThat(emptied.findings(db, lossIn(backup), Optional.of("rescue it")).get(0).message())
        .endsWith("Run: rescue it");
  }

  @ParameterizedTest
  @CsvSource({
    "a b c, '3 tables before (a, b, c)'",
    "a b c d, '4 tables before (a, b, c, and others)'"
  })
  void warningNamesAtMostThreeTables(String tables, String words) throws Exception {
    Emptied loss = new Emptied(Instant.EPOCH, List.of(tables.split(" ")), Optional.empty());
    assertThat(emptied.warning(db, loss))
        .contains(words, "has no backup")
        .endsWith(MessageText.command("doctor", db.main()));
  }
}
