package dev.walguard.sessions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.sessions.ImportReport;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.sqlite.engine.SqlScript;
import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class ImportTest {
  private static final String SESSION =
      "{\"type\":\"session\",\"id\":\"s\",\"source\":\"t\",\"started\":1700000000}";
  private static final String MESSAGE =
      "{\"type\":\"message\",\"id\":\"m\",\"session\":\"s\",\"role\":\"user\",\"content\":\"é\",\"time\":%s}";

  @RegisterExtension final Rig rig = new Rig();

  private SessionStore store;

  @BeforeEach
  void open() throws SQLException {
    store = rig.closeLater(rig.walGuard().sessions(rig.db));
  }

  private ImportReport importing(byte[] content) throws Exception {
    return store.importFrom(Files.write(rig.root.resolve("in.jsonl"), content));
  }

  @Test
  void anExportRoundTripsExactlyAndNoControlCharacterReachesTheTerminal() throws Exception {
    String nasty = "\u001b[2J\0\u009b\u202e\r\n\t\"\\😀" + (char) 0x2028;
    store.create(
        SessionStore.session(nasty)
            .id("s")
            .title(nasty)
            .model("m")
            .parent("gone")
            .ended(Instant.parse("2030-01-01T00:00:00.000001Z"))
            .build());
    store.append(
        List.of(
            SessionStore.message("s", nasty, "word " + nasty)
                .toolName(nasty)
                .toolCalls("not json")
                .toolCallId("")
                .tokens(0)
                .build(),
            SessionStoreTest.said("")));
    Path copy = rig.folder.resolve("copy.db");
    String export = Cli.run(rig, "sessions", "export", "--db", rig.db).out();
    Path file = Files.writeString(rig.root.resolve("export.jsonl"), export);

    assertThat(Cli.run(rig, "sessions", "import", file, "--db", copy).out())
        .startsWith("Added 1 session and 2 messages");

    try (SessionStore second = rig.walGuard().sessions(copy)) {
      assertThat(second.importFrom(file)).isEqualTo(new ImportReport(0, 0, 3, 0));
      assertThat(second.find("s")).isEqualTo(store.find("s"));
      assertThat(second.transcript("s", Optional.empty(), 9))
          .isEqualTo(store.transcript("s", Optional.empty(), 9));
    }
    assertThat(Cli.run(rig, "sessions", "export", "--db", copy).out()).isEqualTo(export);
    for (String verb : List.of("list", "show s", "search word")) {
      assertThat(
              export
                  + Cli.run(rig, (Object[]) ("sessions " + verb + " --db " + copy).split(" "))
                      .out())
          .doesNotContainPattern("[\\p{Cc}\\u202e&&[^\\n]]")
          .hasSizeGreaterThan(export.length());
    }
  }

  @Test
  void theCommandAppendsRenamesPrunesDeletesAndCounts() throws Exception {
    for (String verb :
        List.of(
            "append a hello there",
            "append b --tokens 4 hi",
            "rename a Greeting",
            "prune --older-than 1d --include-open",
            "delete b")) {
      assertThat(
              Cli.run(rig, (Object[]) ("sessions " + verb + " --db " + rig.db).split(" ")).status())
          .as(verb)
          .isZero();
    }
    assertThat(store.list(9, 0))
        .extracting(each -> each.session().title().orElseThrow(), SessionSummary::preview)
        .containsExactly(tuple("Greeting", "hello there"));
    assertThat(
            Cli.run(rig, "sessions", "stats", "--json", "--db", rig.db)
                .json()
                .get("messages")
                .getAsInt())
        .isOne();
    assertThat(Cli.run(rig, "sessions", "prune", "--older-than", "30", "--db", rig.db).status())
        .isEqualTo(2);
    assertThat(Cli.run(rig, "sessions", "append", "a", "try", "-V", "--db", rig.db).err())
        .contains("Put --");
    assertThat(Cli.run(rig, "sessions", "search", "-there", "--db", rig.db).out())
        .contains("hello");
    String[] piped = {"sh", "-c", "echo '" + SESSION + "' | \"$@\"", "sh"};
    assertThat(Cli.run(rig, piped, "sessions", "import", "-", "--db", rig.db).out())
        .startsWith("Added 1 session");
    assertThat(Cli.run(rig, "sessions", "show", "b", "--db", rig.db).status()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void bomsCrlfBlankLinesAndAnyOrderAreTaken(String charset) throws Exception {
    importing(
        ("\uFEFF\r\n"
                + MESSAGE.formatted(1).replace("é", "ਊ".repeat(2000))
                + "\r\n  \r\n\uFEFF"
                + SESSION)
            .getBytes(charset));
    assertThat(SessionStoreTest.contents(store)).containsExactly("ਊ".repeat(2000));
    assertThat(store.find("s").orElseThrow().source()).isEqualTo("t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1700000000.25",
        "1700000000250",
        "1700000000250000",
        "1.70000000025e9",
        "\"1700000000.25\"",
        "\"2023-11-14T22:13:20.25Z\"",
        "\"2023-11-14 22:13:20.250\"",
        "\"2023-11-15T00:13:20.25+02:00\"",
        "\"2023-11-14T17:13:20.25-0500\""
      })
  void timesAreReadInEverySpelling(String time) throws Exception {
    importing((SESSION + "\n" + MESSAGE.formatted(time)).getBytes(UTF_8));
    assertThat(store.transcript("s", Optional.empty(), 1).get(0).time())
        .isEqualTo(Instant.ofEpochMilli(1700000000250L));
  }

  static Stream<Object[]> badLines() {
    String good = MESSAGE.formatted(1).replace("\"m\"", "\"other\"");
    return Stream.of(
        new Object[] {"not one whole JSON object", good.substring(0, 30)},
        new Object[] {"not one whole JSON object", good + good},
        new Object[] {"not one whole JSON object", "[1]"},
        new Object[] {"\"time\" is neither", MESSAGE.formatted("\"01/02/2024\"")},
        new Object[] {"\"time\" is neither", MESSAGE.formatted("\"2024-02-30\"")},
        new Object[] {"\"time\" is neither", MESSAGE.formatted("\"20260301\"")},
        new Object[] {"\"role\" is missing", good.replace("\"role\":\"user\",", "")},
        new Object[] {"no field \"mood\"", good.replace("{", "{\"mood\":1,")},
        new Object[] {"a field twice", good.replace("{", "{\"role\":1,")},
        new Object[] {"\"tokens\"", good.replace("{", "{\"tokens\":-1,")},
        new Object[] {"another message has its id", MESSAGE.formatted(1).replace("é", "x")},
        new Object[] {"its session is neither", good.replace("\"s\"", "\"t\"")},
        new Object[] {"not one whole JSON object", good.replace("é", "\\ud800")},
        new Object[] {"not UTF-8", good.replace("é", "ÿ")},
        new Object[] {"deeper than 200", "{\"toolCalls\":" + "[".repeat(100_000)},
        new Object[] {"over 64 MiB", "long"});
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badLines")
  void anythingElseIsNamedWithItsLineAndNothingIsImported(String cause, String line)
      throws Exception {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.writeBytes((SESSION + "\n\n" + MESSAGE.formatted(1) + "\n").getBytes(UTF_8));
    file.writeBytes(
        line.equals("long")
            ? new byte[65 << 20]
            : line.getBytes(line.contains("ÿ") ? StandardCharsets.ISO_8859_1 : UTF_8));
    assertThatThrownBy(() -> importing(file.toByteArray()))
        .hasMessageContainingAll("line 4: ", cause);
    assertThat(store.stats().sessions()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aHermesAgentDatabaseIsReadWithItsWalAndLeftAsItWas(boolean newer) throws Exception {
    rig.folder = Files.createDirectory(rig.root.resolve("hermes"));
    rig.db = rig.folder.resolve("state.db");
    SqlClientProcess agent = rig.outsider();
    for (String sql :
        SqlScript.split(
            """
        PRAGMA journal_mode = WAL; CREATE TABLE sessions(id TEXT PRIMARY KEY, source, user_id, title, model, parent_session_id, started_at REAL, ended_at REAL);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, session_id, role, content, tool_name, tool_calls, tool_call_id, token_count, timestamp REAL, reasoning);
        INSERT INTO sessions VALUES ('s', 'telegram', 1, 'T', 'm', NULL, 1700000000.123456, NULL);
        INSERT INTO messages VALUES (1, 's', 'user', 'hi', NULL, NULL, NULL, 3, 9, ''), (2, 's', 'assistant', NULL, NULL, '[1]', NULL, NULL, 8, ''), (3, 's', 'tool', 'done', 'ls', NULL, 'c', NULL, 7, '');
        """
                + (newer
                    ? "ALTER TABLE messages ADD message_uid DEFAULT 'same'; ALTER TABLE messages ADD active DEFAULT 1; UPDATE messages SET active = 0 WHERE id = 3"
                    : ""))) {
      agent.must(sql);
    }
    agent.close();
    Map<String, String> before = rig.snapshot();

    assertThat(store.importFrom(rig.db))
        .isEqualTo(
            new ImportReport(
                1,
                newer ? 2 : 3,
                0,
                newer ? 1 : 0,
                newer
                    ? List.of("sessions.user_id", "messages.message_uid")
                    : List.of("sessions.user_id")));

    assertThat(store.importFrom(rig.db).messages()).isZero();
    assertThat(SessionStoreTest.contents(store)).startsWith("hi", "");
    assertThat(store.find("s").orElseThrow().started()).isEqualTo("2023-11-14T22:13:20.123456Z");
    assertThat(rig.snapshot()).isEqualTo(before);
    Rig.script(rig.db, "UPDATE messages SET content = 'another under a reused id' WHERE id = 2");
    assertThat(store.importFrom(rig.db).messages()).isOne();
    assertThatThrownBy(() -> store.importFrom(store.path()))
        .hasMessageContaining("export that first");
  }
}
