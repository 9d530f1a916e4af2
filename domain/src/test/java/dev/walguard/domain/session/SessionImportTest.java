package dev.walguard.domain.session;

import static dev.walguard.domain.session.StoreFixture.message;
import static dev.walguard.domain.session.StoreFixture.session;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.FakeScratchSpace;
import dev.walguard.model.Cause;
import dev.walguard.model.Setback;
import dev.walguard.model.sessions.ImportReport;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.StoreStats;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SessionImportTest {
  private static final Path FILE = Path.of("/data/export");
  private static final String HERMES =
      "CREATE TABLE sessions(id, started_at); CREATE TABLE messages(id, session_id, role, timestamp, content, active); INSERT INTO sessions VALUES ('h', 5);";

  private final StoreFixture fixture = new StoreFixture();
  private final Store store = fixture.store;
  private final Disk disk = fixture.world.disk;

  private byte[] lines(Object... entries) {
    SessionFiles files = fixture.app.get(SessionFiles.class);
    return Stream.of(entries)
        .map(
            entry ->
                entry instanceof Session session
                    ? files.line(session)
                    : entry instanceof Message message ? files.line(message) : entry.toString())
        .collect(Collectors.joining("\n"))
        .getBytes(UTF_8);
  }

  private ImportReport importing(Object... entries) throws IOException, Refusal {
    disk.write(FILE, lines(entries));
    return store.importFrom(FILE);
  }

  private void assertNothingImported(String why, Object... entries) {
    StoreStats before = fixture.rows.stats();
    Refusal refusal = World.assertRefused(Cause.IO, () -> importing(entries));
    assertThat(refusal.setback()).isEqualTo(Setback.BAD_INPUT);
    assertThat(refusal.explanation()).isEqualTo("/data/export, " + why + ". Nothing was imported.");
    assertThat(fixture.rows.stats()).isEqualTo(before);
  }

  @Test
  void anExportHasEachEntryOnceAndImportsAsItWas() throws IOException, Refusal {
    StoreFixture source = new StoreFixture();
    source.store.create(session("s").withTitle("Trip"));
    List<Message> messages = source.appendTexts("b", "a");
    List<String> exported = new ArrayList<>();

    source.store.export(exported::add);

    assertThat(importing(exported.toArray())).isEqualTo(new ImportReport(1, 2, 0, 0));
    assertThat(fixture.rows.session("s")).contains(session("s").withTitle("Trip"));
    assertThat(store.transcript("s", Optional.empty(), 9)).isEqualTo(messages);
    assertThat(disk.list(FakeScratchSpace.TEMPORARY)).isEmpty();
    assertThat(fixture.app.openFiles()).isEmpty();
  }

  @Test
  void whatIsThereAlreadyIsCountedAndStaysAsItIs() throws IOException, Refusal {
    fixture.appendTexts("a");

    assertThat(
            importing(session("s").withTitle("new"), message("a", "s", "a"), message("b", "s", "")))
        .isEqualTo(new ImportReport(0, 1, 2, 0));
    assertThat(fixture.rows.session("s")).contains(session("s"));
  }

  @Test
  void aSessionMayComeAfterItsMessages() throws IOException, Refusal {
    assertThat(importing(message("a", "s", ""), session("s").withTitle("Trip")))
        .isEqualTo(new ImportReport(1, 1, 0, 0));
    assertThat(fixture.rows.session("s")).contains(session("s").withTitle("Trip"));
  }

  @Test
  void aBadLineIsNamedAndNothingIsImported() throws IOException {
    fixture.appendTexts("a");

    assertNothingImported("line 2: it is not JSON", session("t"), "{");
    assertNothingImported(
        "line 2: another message has its id", session("t"), message("a", "t", ""));
    assertNothingImported(
        "line 2: its session is neither in the file nor in the store",
        session("t"),
        message("b", "x", ""),
        message("c", "x", ""),
        message("d", "y", ""));
    assertNothingImported("line 1: the id is empty, or over 1024 characters", session(""));
    assertNothingImported(
        "line 1: the role is empty, or over 1024 characters", message("b", "s", "").withRole(""));
  }

  @Test
  void aMissingFileAndAFolderAreBadInput() {
    assertThat(World.assertRefused(Cause.IO, () -> store.importFrom(FILE)).explanation())
        .isEqualTo("/data/export does not exist.");
    assertThat(World.assertRefused(Cause.IO, () -> store.importFrom(FILE.getParent())))
        .hasMessageContaining("/data is a folder");
  }

  @Test
  void aPipeIsReadToItsEndBeforeTheTransaction() throws IOException, Refusal {
    disk.pipe(FILE, lines(session("s"), message("a", "s", "")));
    fixture.app.program.before("SessionFiles.readLines", 1, () -> disk.truncate(FILE, 0));

    assertThat(store.importFrom(FILE)).isEqualTo(new ImportReport(1, 1, 0, 0));
    assertThat(disk.list(FakeScratchSpace.TEMPORARY)).isEmpty();
  }

  @Test
  void aHermesDatabaseIsTakenAsItComesWithItsWalAndLeftAsFound() throws IOException, Refusal {
    World elsewhere = fixture.world;
    elsewhere.create(World.WAL + HERMES);
    elsewhere.outsideCrashesAfter(
        "INSERT INTO messages VALUES (1, 'h', 'user', 6, 'hello', 1);"
            + "INSERT INTO messages VALUES (2, 'h', 'user', 7, 'undone', 0);"
            + "INSERT INTO messages VALUES (3, 'gone', 'user', 8, 'stray', 1);");
    store.append(List.of(session("s")), List.of(message("hermes:h:1", "s", "mine")));
    Map<Path, String> before = elsewhere.files();

    assertThat(store.importFrom(elsewhere.db.main())).isEqualTo(new ImportReport(2, 2, 0, 1));
    assertThat(store.importFrom(elsewhere.db.main())).isEqualTo(new ImportReport(0, 0, 3, 1));

    assertThat(fixture.ids("h")).containsExactly("hermes:h:1#2");
    assertThat(fixture.ids("gone")).containsExactly("hermes:gone:3");
    assertThat(elsewhere.files()).isEqualTo(before);
  }
}
