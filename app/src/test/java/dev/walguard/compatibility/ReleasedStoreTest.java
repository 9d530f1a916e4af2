package dev.walguard.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.Search;
import dev.walguard.sessions.SessionStore;
import dev.walguard.support.Rig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A session store of schema version 1 is read as it is, and is migrated when it is opened for
 * writing.
 */
@EnabledOnOs(OS.LINUX)
class ReleasedStoreTest {
  /** Adds a message with a tool call as the first release did, without the call's words. */
  private static final String CALL =
      "INSERT INTO messages(id, session, position, role, time, content, tool_calls) VALUES ('%s', 'trip', 4e15, 'assistant', 0, 'Looking', '[{\"name\":\"forecast\",\"arguments\":{\"city\":\"Nara 奈良\"}}]')";

  @RegisterExtension final Rig rig = new Rig();

  @BeforeEach
  void copy() throws Exception {
    ReleasedFolders.copy("store", rig.folder);
    rig.db = rig.folder.resolve("state.db");
    Rig.script(rig.db, CALL.formatted("call"));
  }

  private SessionStore open(boolean readOnly) throws SQLException {
    return rig.closeLater(
        rig.walGuard().sessions(rig.db, SessionStore.options().readOnly(readOnly).build()));
  }

  private static List<String> found(SessionStore store, String words) throws SQLException {
    return store.search(Search.of(words).build()).stream().map(hit -> hit.message().id()).toList();
  }

  private static List<String> exported(SessionStore store) throws SQLException {
    List<String> lines = new ArrayList<>();
    store.export(lines::add);
    return lines;
  }

  @Test
  void aReaderFindsToolCallsAndChangesNothing() throws Exception {
    Map<String, String> before = rig.snapshot();
    SessionStore store = open(true);
    assertThat(found(store, "forecast")).containsExactly("call");
    assertThat(found(store, "looking")).containsExactly("call");
    assertThat(found(store, "kyoto")).containsExactly("m1");
    assertThat(rig.snapshot()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1",
        "DROP TABLE messages_fts_data",
        "DROP TRIGGER messages_fts_update",
        "INSERT INTO messages_fts(messages_fts) VALUES ('delete-all')"
      })
  void theMigrationKeepsEveryMessageAndIndexesToolCallsWhateverTheStateOfTheIndex(String harm)
      throws Exception {
    List<String> before = exported(open(true));
    Rig.script(rig.db, harm);

    try (SessionStore store = open(false)) {
      assertThat(exported(store)).hasSize(6).isEqualTo(before);
      assertThat(store.health().searchIndexed()).isTrue();
      assertThat(found(store, "looking 奈良")).containsExactly("call");
      assertThat(found(store, "京都")).containsExactly("m2");
      store.append(
          SessionStore.message("trip", "assistant", "")
              .id("new")
              .toolCalls("[{\"name\":\"book\"}]")
              .build());
      Hit hit = store.search(Search.of("book").build()).get(0);
      assertThat(hit.snippet()).isEqualTo("book");
      assertThat(hit.matches()).containsExactly(new Hit.Span(0, 4));
    }
    assertThat(Rig.query(rig.db, "PRAGMA user_version")).containsExactly("2");
    assertThat(rig.walGuard().diagnose(rig.db).healthy()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT 1", "PRAGMA wal_checkpoint(TRUNCATE)"})
  void aMigrationInADeletedWalIsMergedWithAGenerationThatWasNotMigrated(String last)
      throws Exception {
    SessionStore store = open(false);
    store.append(SessionStore.message("trip", "user", "Looking too").id("retired").build());
    store.end("trip");
    rig.deleteSidecars();
    rig.outsideWrites(
        CALL.formatted("current")
            + "; UPDATE sessions SET title = 'Renamed' WHERE id = 'trip'; "
            + last);

    RescueReport report = store.rescue(RescueOptions.defaults());

    assertThat(report.generations().get(0).tables()).allMatch(table -> table.conflicts() == 0);
    assertThat(report.generations().get(0).doubts())
        .noneMatch(doubt -> doubt.contains("user_version"));
    assertThat(found(store, "looking")).containsExactlyInAnyOrder("call", "retired", "current");
    assertThat(found(store, "forecast")).containsExactlyInAnyOrder("call", "current");
    assertThat(store.find("trip").orElseThrow())
        .matches(trip -> trip.ended().isPresent() && trip.title().equals(Optional.of("Renamed")));
  }

  @Test
  void aDeletedWalThatWasNotMigratedIsMergedIntoAMigratedStore() throws Exception {
    try (Connection old = rig.guarded()) {
      Rig.run(old, CALL.formatted("retired"));
      rig.deleteSidecars();
      rig.outsideWrites("UPDATE sessions SET title = 'Renamed' WHERE id = 'trip'");
    }
    SessionStore store = open(false);
    store.append(SessionStore.message("trip", "user", "Looking too").id("current").build());

    RescueReport report = store.rescue(RescueOptions.defaults());

    assertThat(report.generations().get(0).tables()).allMatch(table -> table.conflicts() == 0);
    assertThat(found(store, "looking")).containsExactlyInAnyOrder("call", "retired", "current");
    store.rebuildSearch();
    assertThat(found(store, "forecast")).containsExactlyInAnyOrder("call", "retired");
  }
}
