package dev.walguard.domain.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Setback;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecoverySourceLoaderTest extends RepairCase {
  private static final String SCRIPT = "CREATE TABLE notes(id INTEGER PRIMARY KEY,\r\nbody TEXT);";

  private void loseSchema() throws IOException {
    world.save(world.sheets().set(1, Sheet.ZEROED));
  }

  private RepairReport repairWithSchemaFrom(Path file) throws Refusal {
    return app.jobs(options().acceptLoss(true).schemaFrom(file).build()).repair();
  }

  private Refusal badSchema(byte[] bytes) throws IOException {
    notes(1);
    disk.write(NEW, bytes);
    Refusal refusal = refusedUnchanged(Cause.IO, () -> repairWithSchemaFrom(NEW));
    assertThat(refusal.setback()).isEqualTo(Setback.BAD_INPUT);
    return refusal;
  }

  @ParameterizedTest
  @CsvSource({"true, true, new.db", "false, true, the schema map", "false, false, the backup"})
  void lostSchemaComesFromTheMostTrustedSource(boolean named, boolean map, String source)
      throws Exception {
    notes(3);
    backUp();
    disk.write(NEW, content());
    if (map) {
      rememberSchema();
    }
    loseSchema();

    RepairReport report = named ? repairWithSchemaFrom(NEW) : app.acceptingLoss().repair();

    assertThat(report.account().doubts())
        .singleElement()
        .asString()
        .contains("1 schema object came from", source);
    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
  }

  @Test
  void lostHeaderFieldsComeFromTheSchemaMap() throws Exception {
    world.create("PRAGMA user_version = 9;" + World.NOTES + World.notes(1, 3));
    rememberSchema();
    header(header -> Sheets.NO_HEADER.toBuilder());

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(world.tables().header.userVersion()).isEqualTo(9);
  }

  @Test
  void walBesideAFileWithoutAHeaderShowsItsJournalMode() throws Exception {
    world.create(World.WAL + World.NOTES + World.notes(1, 2));
    world.outsideCrashesAfter(World.notes(3, 3));
    header(header -> Sheets.NO_HEADER.toBuilder());

    assertThat(app.acceptingLoss().repair().account().unknownHeaderFields())
        .doesNotContain("journal_mode");
    assertThat(world.tables().header.readVersion()).isEqualTo(2);
    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM"})
  void scriptIsReadInItsEncodingWithPlainLineEnds(String encoding) throws Exception {
    notes(3);
    loseSchema();
    disk.write(NEW, SCRIPT.getBytes(encoding));
    List<Path> scratch = new ArrayList<>();
    app.program.before("SqlRepairs.tryWriting", 1, () -> scratch.addAll(world.side("scratch")));

    repairWithSchemaFrom(NEW);

    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
    assertThat(world.sheets().tree(1).entries().get(0).values())
        .endsWith(Entry.sqlValue("CREATE TABLE notes(id INTEGER PRIMARY KEY,\nbody TEXT)"));
    assertThat(scratch).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "'', holds no schema",
    "20, holds no schema",
    "fffe, holds no schema",
    "ff, neither a database nor text",
    "ff41, neither a database nor text",
    "41ff, neither a database nor text"
  })
  void fileWithoutStatementsIsBadInput(String hex, String words) throws Exception {
    assertThat(badSchema(HexFormat.of().parseHex(hex))).hasMessageContaining(words);
  }

  @Test
  void sqlThatDoesNotRunIsBadInput() throws Exception {
    assertThat(badSchema("CREATE NONSENSE".getBytes(UTF_8)))
        .hasMessageContaining("cannot be run: syntax error");
  }

  @Test
  void scriptOverTheLimitIsNotRead() throws Exception {
    app.program.before(
        "PageFiles.open", 2, () -> stubOnce("PageFile.size", call -> (64L << 20) + 1));

    assertThat(badSchema(SCRIPT.getBytes(UTF_8))).hasMessageContaining("over 64 MiB");
  }

  @Test
  void backupThatCannotBeReadIsSkippedAsASchemaSource() throws Exception {
    staleIndex("");
    disk.folder(db.sideFolder().resolve("backups/unfinished"));

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }

  @Test
  void lostRowsThatTheNewestBackupHasAreMentionedAndNotTaken() throws Exception {
    notes(12);
    Path backup = backUp();
    zeroLeaf("notes", 1);

    RepairReport report = app.acceptingLoss().repair();

    assertThat(report.backup()).contains(backup);
    assertThat(report.account().tables())
        .extracting(TableAccount::rowsInBackup)
        .containsExactly(4L);
    assertThat(world.bodies()).hasSize(8);
  }

  @Test
  void backupThatIsNamedFillsThemIn() throws Exception {
    notes(12);
    disk.write(NEW, content());
    zeroLeaf("notes", 1);

    RepairReport report = app.jobs(options().acceptLoss(true).fillFrom(NEW).build()).repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED_WITH_LOSS);
    assertThat(report.backup()).contains(NEW);
    assertThat(world.bodies()).isEqualTo(bodies(1, 12));
  }

  @Test
  void backupIsNotLookedAtWhenNoRowIsLost() throws Exception {
    staleIndex("");

    assertThat(app.jobs(options().fillFrom(NEW).build()).repair().backup()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void backupThatLacksTheRowsOrFailsItsChecksumIsNotMentioned(boolean tampered) throws Exception {
    notes(2);
    Path backup = backUp();
    notes(12);
    if (tampered) {
      disk.write(backup.resolve(CopyStore.MAIN), content());
    }
    zeroLeaf("notes", 1);

    assertThat(app.acceptingLoss().repair().backup()).isEmpty();
  }

  @Test
  void damagedBackupIsNotUsedToFillRows() throws Exception {
    staleIndex("");
    disk.write(NEW, content());
    lostLeaf();
    assertThat(
            refusedUnchanged(
                Cause.CORRUPT,
                () -> app.jobs(options().acceptLoss(true).fillFrom(NEW).build()).repair()))
        .hasMessageContaining("no rows were taken from it");
  }

  @Test
  void folderIsASchemaSourceOnlyIfItIsABackupThatMatchesItsChecksum() throws Exception {
    notes(1);
    Path backup = backUp();
    disk.write(backup.resolve(CopyStore.MAIN), bytesOf(World.NOTES));
    assertThat(refusedUnchanged(Cause.CORRUPT, () -> repairWithSchemaFrom(backup)))
        .hasMessageContaining("cannot be trusted");
    assertThat(refusedUnchanged(Cause.IO, () -> repairWithSchemaFrom(TEMPORARY)).setback())
        .isEqualTo(Setback.BAD_INPUT);
  }
}
