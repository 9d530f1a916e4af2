package dev.walguard.sessions;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.OpenOptions;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.ImmutableSearch;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class SessionStoreTest {
  @RegisterExtension final Rig rig = new Rig();

  private SessionStore open() throws SQLException {
    return rig.closeLater(rig.walGuard().sessions(rig.db));
  }

  private SessionStore withSession(String... contents) throws SQLException {
    SessionStore store = open();
    store.create(SessionStore.session("test").id("s").build());
    store.append(Stream.of(contents).map(SessionStoreTest::said).toList());
    return store;
  }

  static Message said(String content) {
    return SessionStore.message("s", "user", content).build();
  }

  static List<String> contents(SessionStore store) throws SQLException {
    List<String> contents = new ArrayList<>();
    store.transcript("s", message -> contents.add(message.content()));
    return contents;
  }

  private static List<String> found(SessionStore store, ImmutableSearch.Builder search)
      throws SQLException {
    return store.search(search.build()).stream().map(hit -> hit.message().content()).toList();
  }

  @Test
  void everyFieldComesBackAndATranscriptKeepsTheOrderOfAppending() throws Exception {
    SessionStore store = open();
    Session session =
        store.create(SessionStore.session("cli").id("s").title("T").model("m").parent("p").build());
    Message full =
        store.append(
            SessionStore.message("s", "tool", "a\0b")
                .toolName("n")
                .toolCalls("[]")
                .toolCallId("c")
                .tokens(7)
                .time(Instant.parse("2100-01-01T00:00:00.123456789Z"))
                .build());
    List<String> many = IntStream.range(0, 250).mapToObj(i -> "m" + i).toList();
    store.append(many.stream().map(SessionStoreTest::said).toList());

    assertThat(store.find("s")).contains(session);
    assertThat(store.transcript("s", Optional.empty(), 1)).containsExactly(full);
    assertThat(contents(store).subList(1, 251)).isEqualTo(many);
    assertThat(store.end("s").ended()).isPresent();
    assertThat(store.rename("s", "U").title()).contains("U");
    assertThat(store.list(5, 0))
        .extracting(SessionSummary::messages, SessionSummary::preview)
        .containsExactly(tuple(251L, "m0"));
    assertThat(store.stats().tokens()).isEqualTo(7);
  }

  @Test
  void aBatchIsAddedWholeOrNotAtAllAndARetryAddsNothing() throws Exception {
    SessionStore store = withSession();
    Message first = store.append(said("one"));
    store.append(first);
    assertRefused(
        Cause.CONSTRAINT,
        () ->
            store.append(
                List.of(said("two"), Message.builder().from(first).content("other").build())));
    assertRefused(
        Cause.IO,
        () ->
            store.append(
                List.of(said("two"), SessionStore.message("nobody", "user", "x").build())));
    assertRefused(Cause.IO, () -> store.append(said("half a pair \ud83d")));
    assertRefused(Cause.IO, () -> store.append(said("\1".repeat(12 << 20))));
    assertThat(contents(store)).containsExactly("one");
    assertThat(store.health().searchIndexed()).isTrue();
  }

  @Test
  void listPagesAndPruneSparesWhatIsOpenOrRecent() throws Exception {
    SessionStore store = open();
    Instant old = Instant.parse("2020-01-01T00:00:00Z");
    for (String id : List.of("ended", "open", "active", "zombie")) {
      store.create(
          SessionStore.session("t")
              .id(id)
              .started(old)
              .ended(Optional.of(old).filter(unused -> !id.equals("open")))
              .build());
      store.append(
          SessionStore.message(id, "user", "word")
              .time(id.equals("active") ? Instant.now() : old)
              .build());
    }
    assertThat(store.list(2, 1))
        .extracting(summary -> summary.session().id())
        .containsExactly("open", "ended");
    assertThat(store.delete("zombie")).isTrue();
    assertThat(store.prune(old.plusSeconds(1), true)).containsExactly("ended");
    assertThat(store.prune(old.plusSeconds(1), false)).containsExactly("open");
    assertThat(store.search(Search.of("word").build()))
        .extracting(hit -> hit.message().session())
        .containsExactly("active");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whateverIsTypedIsAQueryWithOrWithoutTheIndex(boolean indexed) throws Exception {
    List<String> texts =
        List.of(
            "call a.b now",
            "this OR that",
            "use --force",
            "我喜欢数据库系统",
            "ship it🚀today",
            "Café crème",
            "x -> y",
            "the quick brown fox",
            "brown, quick",
            "コーヒーを飲む");
    SessionStore store = withSession(texts.toArray(String[]::new));
    if (!indexed) {
      rig.outsideWrites("DROP TRIGGER messages_fts_insert");
    }
    Map<String, List<Integer>> expected = new LinkedHashMap<>();
    for (String each :
        "a.b=0|OR=1|-force=2|数据=3|库=3|🚀=4|today=4|CAFE=5|->=6|\"quick brown\"=7|quick brown=7,8|qui*=7,8|\"brown=7,8|コーヒー=9|据数=|NEAR(a b)=|words:fox=|*=|\"=|^=|'=|\0=| =|qui="
            .split("\\|")) {
      expected.put(
          each.substring(0, each.indexOf('=')),
          each.substring(each.indexOf('=') + 1)
              .chars()
              .filter(Character::isDigit)
              .mapToObj(c -> c - '0')
              .toList());
    }
    for (Map.Entry<String, List<Integer>> query : expected.entrySet()) {
      assertThat(found(store, Search.of(query.getKey())))
          .as(query.getKey())
          .containsExactlyInAnyOrderElementsOf(query.getValue().stream().map(texts::get).toList());
    }
    assertThat(store.health().searchIndexed()).isEqualTo(indexed);
  }

  @Test
  void hitsAreRankedFilteredAndShownInContext() throws Exception {
    String buried = "filler ".repeat(50) + "Kyoto\nat last " + "filler ".repeat(50);
    SessionStore store = withSession("kyoto kyoto", buried, "elsewhere", "nowhere", "nothing");
    Instant then = Instant.parse("2020-01-01T00:00:00Z");
    store.append(
        List.of(SessionStore.session("t").id("other").build()),
        List.of(SessionStore.message("other", "assistant", "old kyoto trip").time(then).build()));

    assertThat(found(store, Search.of("kyoto")))
        .containsExactly("kyoto kyoto", "old kyoto trip", buried);
    for (ImmutableSearch.Builder filter :
        List.of(
            Search.of("kyoto").session("other"),
            Search.of("kyoto").role("assistant"),
            Search.of("kyoto").since(then).before(then.plusSeconds(1)))) {
      assertThat(found(store, filter)).containsExactly("old kyoto trip");
    }
    Hit hit = store.search(Search.of("kyoto last").build()).get(0);
    assertThat(hit.snippet())
        .startsWith("…")
        .endsWith("…")
        .contains("Kyoto at last")
        .hasSizeLessThan(200);
    assertThat(hit.matches())
        .extracting(span -> hit.snippet().substring(span.start(), span.end()))
        .containsExactly("Kyoto", "last");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DROP TABLE messages_fts_data",
        "DROP TABLE messages_fts_config",
        "DROP TABLE messages_fts_docsize",
        "UPDATE messages_fts_data SET block = x'ffffffffffffffffff'",
        "DELETE FROM messages_fts_data WHERE id = 10",
        "DROP TABLE messages_fts"
      })
  void aDamagedIndexCostsNoMessageAndIsRebuiltAtTheNextOpen(String harm) throws Exception {
    SessionStore store = withSession("word one");
    rig.outsideWrites(harm);
    assertThat(found(store, Search.of("word"))).containsExactly("word one");

    store.append(said("word two"));

    assertThat(found(store, Search.of("word"))).hasSize(2);
    assertThat(rig.eventTypes())
        .contains(Event.Type.SEARCH_DETACHED)
        .doesNotContain(Event.Type.HALTED);
    store.close();
    SessionStore again = open();
    assertThat(again.health().searchIndexed()).isTrue();
    assertThat(found(again, Search.of("word"))).hasSize(2);
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isTrue();
  }

  @Test
  void anIndexThatHasSilentlyDriftedIsFoundByTheCheckAtOpen() throws Exception {
    withSession("word").close();
    Rig.script(rig.db, "INSERT INTO messages_fts(messages_fts) VALUES ('delete-all')");
    assertThat(found(open(), Search.of("word"))).containsExactly("word");
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isTrue();
  }

  @Test
  void aNewStoreIsPrivateAndANewerOrForeignOneIsLeftAlone() throws Exception {
    rig.db = rig.folder.resolve("new/state.db");
    SessionStore store = withSession("one");
    for (Path path :
        List.of(rig.db, rig.files().wal(), rig.files().folder(), rig.files().sideFolder())) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .endsWith("------");
    }
    rig.outsideWrites("PRAGMA user_version = 99");
    assertThatThrownBy(() -> store.append(said("two"))).hasMessageContaining("version 99");
    store.close();
    assertThatThrownBy(this::open).hasMessageContaining("newer walguard");
    rig.db = rig.folder.resolve("other.db");
    rig.create("DELETE");
    Damage.zero(rig.db, Damage.pages(rig.db, "sqlite_autoindex_notes_1", "leaf").get(0));
    byte[] before = Files.readAllBytes(rig.db);
    assertThatThrownBy(this::open).hasMessageContaining("not a session store");
    assertThat(rig.db).hasBinaryContent(before);
  }

  @Test
  void readingCreatesNothingAndSeesALiveWriter() throws Exception {
    OpenOptions readOnly = SessionStore.options().readOnly(true).build();
    assertRefused(Cause.IO, () -> rig.walGuard().sessions(rig.db, readOnly));
    assertThat(rig.folder).isEmptyDirectory();
    withSession("one").close();
    Map<String, String> before = rig.snapshot();

    SessionStore reader = rig.closeLater(rig.walGuard().sessions(rig.db, readOnly));
    assertThat(found(reader, Search.of("one"))).hasSize(1);
    reader.export(line -> assertThat(rig.files().wal()).doesNotExist());
    assertRefused(Cause.READ_ONLY, () -> reader.append(said("no")));
    assertThat(rig.snapshot()).isEqualTo(before);

    open().append(said("two"));
    assertThat(contents(reader)).containsExactly("one", "two");
  }

  @Test
  void whileHaltedAnAppendFailsAndIsReplayedOnce() throws Exception {
    SessionStore store = withSession("one");
    rig.deleteSidecars();
    Message two = said("two");
    assertThat((Throwable) assertRefused(Cause.DELETED_WAL, () -> store.append(two)))
        .isInstanceOf(SpooledException.class)
        .hasMessageContaining("/spool/");
    assertRefused(Cause.DELETED_WAL, () -> store.append(two));
    Cli refused = Cli.run(rig, "sessions", "append", "s", "three", "--db", rig.db, "--json");
    assertThat(refused.status()).isEqualTo(3);
    assertThat(refused.json().getAsJsonObject("error").get("spooled").getAsBoolean()).isTrue();
    assertThat(store.health().spooled()).isEqualTo(3);
    String spool = rig.files().sideFolder().resolve("spool").toString();
    shell("cp", "-r", spool, rig.root.resolve("kept").toString());

    store.heal();

    store.append(said("four"));
    assertThat(contents(store)).containsExactly("one", "two", "three", "four");
    // As if a process had been killed between adding a batch and removing it.
    store.delete("s");
    shell("cp", "-r", rig.root.resolve("kept") + "/.", spool);
    store.heal();
    assertThat(store.stats().messages()).isZero();
    assertThat(store.health().spooled()).isZero();
  }

  @Test
  void aDamagedFileSpoolsUntilItIsRepaired() throws Exception {
    withSession("one").close();
    Damage.zero(rig.db, Damage.pages(rig.db, "messages_in_order", "leaf").get(0));
    SessionStore store = rig.closeLater(rig.walGuard().sessions(rig.db, OpenOptions.defaults()));
    assertThat((Throwable) assertRefused(Cause.CORRUPT, () -> store.append(said("two"))))
        .isInstanceOf(SpooledException.class);
    store.repair(RepairOptions.defaults());
    assertThat(contents(store)).containsExactly("one", "two");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT 1", "PRAGMA wal_checkpoint(TRUNCATE)"})
  void twoGenerationsMergeByMessageIdWithoutConflicts(String last) throws Exception {
    SessionStore before = withSession("base");
    before.create(SessionStore.session("t").id("doomed").build());
    before.close();
    SessionStore store = open();
    store.append(said("old"));
    store.end("s");
    store.append(
        List.of(SessionStore.session("t").id("both").title("kept").build()),
        List.of(
            SessionStore.message("both", "user", "old").build(),
            SessionStore.message("doomed", "user", "old").build()));
    rig.deleteSidecars();
    rig.outsideWrites(
        """
        INSERT INTO messages(id, session, position, role, time, content) VALUES ('n', 's', 4e15, 'user', 0, 'new'), ('m', 'both', 4e15, 'user', 0, 'new');
        INSERT INTO sessions(id, source, started) VALUES ('both', 'x', 1); UPDATE sessions SET title = 'renamed' WHERE id = 's'; DELETE FROM sessions WHERE id = 'doomed';"""
            + last);
    assertRefused(Cause.DELETED_WAL, () -> store.append(said("spooled")));

    RescueReport report = store.rescue(RescueOptions.defaults());

    assertThat(report.generations().get(0).tables()).allMatch(table -> table.conflicts() == 0);
    assertThat(contents(store)).containsExactly("base", "old", "spooled", "new");
    assertThat(store.list(9, 0))
        .extracting(
            each -> each.session().title().orElse(""),
            each -> each.session().ended().isPresent(),
            SessionSummary::messages)
        .containsExactlyInAnyOrder(
            tuple("renamed", true, 4L), tuple("kept", false, 2L), tuple("", false, 1L));
    assertThat(found(store, Search.of("old"))).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "Καλημέρα, καλημερα, true",
    "ΟΔΟΣ, οδος, true",
    "ёлка, елка, true",
    "₽500, 500, true",
    "'\033[31merror', error, true",
    "שָׁלוֹם, שלום, true",
    "\u1112\u1161\u11ab, 한, true",
    "Ｗｉｄｅ, wide, true",
    "Straße — Ångström, angstrom straße, true",
    "a -> b, \"->\", true",
    "काम, कीमा, false",
    "ข้าว, ข่าว, false"
  })
  void theIndexAndTheScanFoldTextAlike(String stored, String typed, boolean matches)
      throws Exception {
    SessionStore store = withSession(stored);
    assertThat(found(store, Search.of(typed))).hasSize(matches ? 1 : 0);
    Rig.script(rig.db, "DROP TRIGGER messages_fts_insert");
    assertThat(found(store, Search.of(typed))).hasSize(matches ? 1 : 0);
  }

  @Test
  void aDestroyedPageOfTheIndexIsRepairedAtOpen() throws Exception {
    withSession("word one").close();
    Damage.zero(rig.db, Damage.pages(rig.db, "messages_fts_data", "leaf").get(0));
    SessionStore store = open();
    store.append(said("word two"));
    assertThat(found(store, Search.of("word"))).hasSize(2);
  }

  @Test
  void messagesWhoseSessionRowIsGoneAreStillReadAndExported() throws Exception {
    SessionStore store = withSession("one");
    Rig.script(rig.db, "DELETE FROM sessions");
    List<String> lines = new ArrayList<>();
    store.export(lines::add);
    assertThat(lines).hasSize(2);
    assertThat(contents(store)).containsExactly("one");
  }

  @Test
  void anExportThatLacksARetiredGenerationSaysSoAndNoBackupIsRotatedOut() throws Exception {
    withSession("one").close();
    RepairOptions keepOne = RepairOptions.builder().keepBackups(1).build();
    SessionStore store = open();
    store.append(said("two"));
    Path whole = rig.walGuard().backup(rig.db, keepOne).copy();
    rig.deleteSidecars();
    store.close();
    Cli export = Cli.run(rig, "sessions", "export", "--db", rig.db);
    assertThat(export.status()).isOne();
    assertThat(export.err()).contains("walguard rescue");
    rig.walGuard().backup(rig.db, keepOne);
    assertThat(whole).exists();
  }
}
