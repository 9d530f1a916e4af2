package dev.walguard.sessions;

import static dev.walguard.sessions.SessionStoreTest.contents;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.sessions.ImportReport;
import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(OS.LINUX)
class HermesImportTest {
  /** Row 2 was taken back, and row 5 is the copy of row 3 that the compaction made. */
  private static final String COMPACTED =
      """
    INSERT INTO messages(id, timestamp, content, active, compacted) VALUES
      (1, 1, 'early', 0, 1), (2, 2, 'undone', 0, 0), (3, 3, 'latest', 0, 1),
      (4, 4, 'summary', 1, 0), (5, 3, 'latest', 1, 0), (6, 6, 'after', 1, 0)""";

  @RegisterExtension final Rig rig = new Rig();
  private SessionStore store;
  private Path hermes;

  @BeforeEach
  void open() throws SQLException {
    store = rig.closeLater(rig.walGuard().sessions(rig.db));
    hermes = rig.root.resolve("hermes.db");
    Rig.script(
        hermes,
        """
    CREATE TABLE sessions(id, started_at, system_prompt, cost DEFAULT 0);
    CREATE TABLE messages(id INTEGER PRIMARY KEY, session_id DEFAULT 's', role DEFAULT 'user', timestamp DEFAULT 1,
      content, active DEFAULT 1, compacted DEFAULT 0, reasoning, "odd ""name" DEFAULT '');
    INSERT INTO sessions(id, started_at) VALUES ('s', 1)""");
  }

  private void importAsTheFirstReleaseDid(int row, int second, String content) throws SQLException {
    store.append(
        List.of(SessionStore.session("hermes").id("s").build()),
        List.of(
            SessionStore.message("s", "user", content)
                .id("hermes:s:" + row)
                .time(Instant.ofEpochSecond(second))
                .build()));
  }

  @Test
  void compactedMessagesAreImportedOnceAndThoseTakenBackAreNot() throws Exception {
    Rig.script(hermes, COMPACTED);
    assertThat(store.importFrom(hermes)).isEqualTo(new ImportReport(1, 4, 1, 1));
    assertThat(store.importFrom(hermes).messages()).isZero();
    assertThat(contents(store)).containsExactly("early", "latest", "summary", "after");

    Rig.script(
        hermes,
        "UPDATE messages SET active = 0, compacted = 1 WHERE active; INSERT INTO messages(id, timestamp, content, active, compacted) VALUES (7, 7, 'new', 0, 1), (8, 7, 'new', 1, 0)");
    store.importFrom(hermes);
    assertThat(contents(store)).containsExactly("early", "latest", "summary", "after", "new");
  }

  @Test
  void importingAgainPutsWhatTheFirstReleaseLeftOutBeforeTheRest() throws Exception {
    Rig.script(hermes, COMPACTED + ", (7, 7, char(0) || 'json:[\"parts\"]', 1, 0)");
    importAsTheFirstReleaseDid(4, 4, "summary");
    importAsTheFirstReleaseDid(5, 3, "latest");
    importAsTheFirstReleaseDid(6, 6, "after");
    importAsTheFirstReleaseDid(7, 7, "\0json:[\"parts\"]");
    assertThat(store.importFrom(hermes).messages()).isOne();
    assertThat(contents(store))
        .containsExactly("early", "summary", "latest", "after", "\0json:[\"parts\"]");
  }

  @Test
  void structuredContentIsImportedAsItsText() throws Exception {
    Rig.script(
        hermes,
        """
    INSERT INTO messages(content) VALUES
      (char(0) || 'json:[{"type":"text","text":"caf\\u00e9"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}},"more"]'),
      (char(0) || 'json:{"_multimodal":true,"content":[{"type":"text","text":"half \\ud83d"}]}'),
      (char(0) || 'json:{"exit":0}'), (char(0) || 'json:[{"cut'), ('json:[1]')""");
    store.importFrom(hermes);
    assertThat(contents(store))
        .containsExactly(
            "café\n[image_url]\nmore", "half ?", "exit: 0", "\0json:[{\"cut", "json:[1]");
  }

  @Test
  void theCommandNamesTheColumnsThatHaveValuesAndWereLeftOut() throws Exception {
    Rig.script(
        hermes,
        "UPDATE sessions SET system_prompt = 'Be brief'; INSERT INTO messages(reasoning) VALUES (NULL), ('Because')");
    assertThat(Cli.inProcess("sessions", "import", hermes, "--db", rig.db).out())
        .contains(": sessions.system_prompt, messages.reasoning.");
    assertThat(
            Cli.inProcess("sessions", "import", hermes, "--db", rig.db, "--json")
                .json()
                .get("columnsLeftOut"))
        .hasToString("[\"sessions.system_prompt\",\"messages.reasoning\"]");
  }
}
