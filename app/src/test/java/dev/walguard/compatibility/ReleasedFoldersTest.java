package dev.walguard.compatibility;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.store.CaptureFolder;
import dev.walguard.sqlite.store.DamageFile;
import dev.walguard.sqlite.store.FolderCopyStore;
import dev.walguard.sqlite.store.LinkFolders;
import dev.walguard.sqlite.store.SchemaMapFile;
import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the first release stored opens whole. */
@EnabledOnOs(OS.LINUX)
class ReleasedFoldersTest {
  private static final RepairOptions DEFAULTS = RepairOptions.defaults();

  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource({
    "capture-new, NEW, false",
    "capture-passed, PASSED, false",
    "capture-merged, MERGED, false",
    "capture-merged-in-part, MERGED_IN_PART, false",
    "capture-with-main, NEW, true"
  })
  void aCaptureVerifiesAndKeepsItsState(String folder, CaptureStore.State state, boolean hasMain)
      throws Exception {
    ReleasedFolders.copy(folder, rig.folder);
    CaptureStore.Stored capture = onlyCapture();
    assertThat(capture.fault()).isEmpty();
    assertThat(capture.status().state()).isEqualTo(state);
    assertThat(capture.hasMain()).isEqualTo(hasMain);
    assertThat(capture.manifest().orElseThrow().commits()).isPositive();
  }

  @ParameterizedTest
  @CsvSource({
    "capture-new, base retired",
    "capture-passed, base current retired",
    "links, base retired healed"
  })
  void theCommitsThatWaitAreRescued(String folder, String rows) throws Exception {
    ReleasedFolders.copyAsUntouched(folder, rig.db);
    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(keys(rig.db)).containsExactlyInAnyOrder(rows.split(" "));
  }

  @Test
  void aGuardedOpenReplaysTheLinksOfAKilledProcess() throws Exception {
    ReleasedFolders.copyAsUntouched("links", rig.db);
    assertThat(new LinkFolders(new DiskLookup()).lastHealToken(rig.links().get(0))).isNotEmpty();
    assertThat(Rig.query(rig.guarded(), "SELECT key FROM notes"))
        .containsExactlyInAnyOrder("base", "retired", "healed");
  }

  @Test
  void aDeletedDatabaseComesBackFromItsCapture() throws Exception {
    ReleasedFolders.copy("capture-with-main", rig.folder);
    rig.rescue(onlyCapture().folder().getFileName().toString());
    assertThat(keys(rig.db)).containsExactly("base", "retired");
  }

  @Test
  void aMergeIsUndoneAndMergedAgain() throws Exception {
    ReleasedFolders.copy("capture-merged", rig.folder);
    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.NOTHING_WAITS);
    rig.walGuard().undo(rig.db, DEFAULTS);
    assertThat(keys(rig.db)).containsExactly("base", "current");
    rig.rescue(onlyCapture().folder().getFileName().toString());
    assertThat(keys(rig.db)).containsExactly("base", "current", "retired");
  }

  @Test
  void aBackupIsRestoredAndTheSchemaMapIsRead() throws Exception {
    ReleasedFolders.copy("backup", rig.folder);
    assertThat(new SchemaMapFile().read(rig.files()).orElseThrow().rows())
        .extracting(SchemaRow::name)
        .contains("notes");
    assertThat(keys(rig.db)).containsExactly("base", "saved", "later");
    rig.walGuard().restore(rig.db, DEFAULTS);
    assertThat(keys(rig.db)).containsExactly("base", "saved");
  }

  @ParameterizedTest
  @CsvSource({"repaired", "set-aside"})
  void undoPutsBackTheBytesFromBeforeARepair(String folder) throws Exception {
    ReleasedFolders.copy(folder, rig.folder);
    Path forensic =
        new FolderCopyStore().list(rig.files().sideFolder(), CopyStore.CopyKind.FORENSIC).get(0);
    byte[] before = Files.readAllBytes(forensic.resolve(CopyStore.MAIN));
    assertThat(Files.readAllBytes(rig.db)).isNotEqualTo(before);
    rig.walGuard().undo(rig.db, DEFAULTS);
    assertThat(rig.db).hasBinaryContent(before);
  }

  @Test
  void aWalThatWasSetAsideVerifies() throws Exception {
    ReleasedFolders.copy("set-aside", rig.folder);
    List<Path> copies =
        new FolderCopyStore().list(rig.files().sideFolder(), CopyStore.CopyKind.SET_ASIDE);
    assertThat(copies).hasSize(1);
    new FolderCopyStore().verify(copies.get(0));
  }

  @Test
  void aRecordOfDamageHaltsWritesUntilARepair() throws Exception {
    ReleasedFolders.copyAsUntouched("damaged", rig.db);
    assertThat(new DamageFile().exists(rig.files())).isTrue();
    assertRefused(
        Cause.CORRUPT,
        () -> {
          try (Connection connection = rig.guarded()) {
            run(connection, "CREATE TABLE unrelated(a)");
          }
        });
    rig.walGuard().repair(rig.db, DEFAULTS);
    assertThat(new DamageFile().exists(rig.files())).isFalse();
    try (Connection connection = rig.guarded()) {
      run(connection, insertion("later"));
    }
    assertThat(keys(rig.db)).containsExactly("base", "later");
  }

  @Test
  void threeFailedRepairsStillCount() throws Exception {
    ReleasedFolders.copy("failed-repairs", rig.folder);
    assertThat(
            assertRefused(Cause.CORRUPT, () -> rig.walGuard().repair(rig.db, DEFAULTS))
                .getMessage())
        .contains("--force");
  }

  @Test
  void aSessionStoreExportsWhatWasImportedIntoIt() throws Exception {
    ReleasedFolders.copy("store", rig.folder);
    assertThat(sessions("export").lines().map(JsonParser::parseString))
        .containsExactlyElementsOf(
            Files.readAllLines(ReleasedFolders.FIXTURES.resolve("sessions.jsonl")).stream()
                .map(JsonParser::parseString)
                .toList());
    assertThat(sessions("search", "京都")).contains("\"id\":\"m2\"");
  }

  @Test
  void aSpooledMessageIsAddedBeforeTheNextOne() throws Exception {
    ReleasedFolders.copy("spool", rig.folder);
    assertThat(sessions("stats")).contains("\"spooled\":1");
    sessions("append", "trip", "Thanks");
    assertThat(sessions("show", "trip"))
        .containsSubsequence("\"m2\"", "Add a day in Nara", "Thanks");
    assertThat(sessions("stats")).contains("\"spooled\":0", "\"messages\":5");
  }

  @Test
  void newEventsFollowTheOldOnesAndHaveTheirFields() throws Exception {
    Path log = rig.root.resolve("home/events.jsonl");
    ReleasedFolders.copy("home", log.getParent());
    List<String> released = Files.readAllLines(log);
    ReleasedFolders.copyAsUntouched("capture-passed", rig.db);
    rig.rescue();

    List<String> lines = Files.readAllLines(log);
    assertThat(lines).startsWith(released.toArray(String[]::new));
    assertThat(fieldsOfMerge(lines.subList(released.size(), lines.size())))
        .containsAll(fieldsOfMerge(released));
  }

  private static List<String> fieldsOfMerge(List<String> lines) {
    String line =
        lines.stream()
            .filter(each -> each.contains("\"event\":\"merged\""))
            .findFirst()
            .orElseThrow();
    return List.copyOf(JsonParser.parseString(line).getAsJsonObject().keySet());
  }

  private CaptureStore.Stored onlyCapture() throws Exception {
    List<CaptureStore.Stored> captures = new CaptureFolder().list(rig.files(), true);
    assertThat(captures).hasSize(1);
    return captures.get(0);
  }

  private String sessions(String... words) {
    List<Object> arguments = new ArrayList<>(List.of("sessions"));
    arguments.addAll(List.of(words));
    arguments.addAll(List.of("--json", "--db", rig.folder.resolve("state.db")));
    return Cli.inProcess(arguments.toArray()).out();
  }
}
