package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.model.sessions.StoreStats;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link SessionRows}. */
public interface SessionRowsContract extends Contract {
  static Session session(String id, int second) {
    return Session.builder().id(id).source("test").started(NOON.plusSeconds(second)).build();
  }

  static Message message(String id, String role, String content) {
    return Message.builder()
        .id(id)
        .session("a")
        .role(role)
        .content(content)
        .tokens(2)
        .time(NOON.plusSeconds(10))
        .build();
  }

  /** Two sessions, of which "a" has the messages 2, 1 and 3 in that order. */
  static boolean fill(SessionRows rows) throws IOException {
    rows.migrateTo(1);
    rows.migrateTo(2);
    rows.rebuildIndex();
    rows.put(session("a", 1));
    rows.put(session("b", 2));
    rows.insert(message("1", "user", "green tea"), 20, Optional.empty());
    rows.insert(message("2", "tool", "Black tea"), 10, Optional.empty());
    rows.insert(message("3", "user", "coffee"), 30, Optional.of("espresso"));
    return true;
  }

  @Test
  default void anEmptyFileBecomesAStoreWhoseMessagesGoByPosition() throws IOException {
    ground()
        .inStore(
            db().main(),
            rows -> {
              assertThat(rows.format()).isEqualTo(new SessionRows.Format(0, 0, true, 2));
              fill(rows);
              assertThat(rows.format())
                  .isEqualTo(new SessionRows.Format(SessionRows.APPLICATION_ID, 2, false, 2));
              assertThat(rows.transcript("a", Optional.empty(), 2))
                  .extracting(Message::id)
                  .containsExactly("2", "1");
              assertThat(rows.transcript("a", Optional.of("1"), 9))
                  .containsExactly(rows.message("3").orElseThrow());
              assertThat(List.of(rows.lastPosition("a"), rows.lastPosition("b")))
                  .containsExactly(30L, 0L);
              assertThat(rows.list(1, 1))
                  .containsExactly(
                      new SessionSummary(session("a", 1), 3, "green tea", NOON.plusSeconds(10)));
              assertThat(rows.stats())
                  .extracting(StoreStats::sessions, StoreStats::messages, StoreStats::tokens)
                  .containsExactly(2L, 3L, 6L);
              assertThatThrownBy(
                      () -> rows.insert(message("1", "user", "again"), 40, Optional.empty()))
                  .isInstanceOf(EngineFailure.class);
              return true;
            });
  }

  @Test
  default void theIndexFindsTermsAScanFindsContentAndNeitherIsNeededToWrite() throws IOException {
    Search any = Search.of("").build();
    ground()
        .inStore(
            db().main(),
            rows -> {
              fill(rows);
              assertThat(rows.match("\"tea\" \"bla\"*", any))
                  .extracting(Message::id)
                  .containsExactly("2");
              assertThat(rows.match("\"espresso\"", any))
                  .extracting(Message::id)
                  .containsExactly("3");
              assertThat(rows.match("\"tea\"", Search.of("").role("user").build()))
                  .extracting(Message::id)
                  .containsExactly("1");
              rows.detachIndex();
              rows.insert(message("4", "user", "white tea"), 40, Optional.empty());
              assertThat(rows.indexAttached()).isFalse();
              assertThat(
                      rows.scan(
                          each -> each.content().endsWith("tea"), Search.of("").limit(2).build()))
                  .extracting(Message::id)
                  .containsExactly("4", "2");
              rows.rebuildIndex();
              assertThat(rows.match("\"white\"", any)).hasSize(1);
              return true;
            });
  }

  @Test
  default void anIdleSessionIsFoundAndDeletedWithItsMessagesAndABatchIsNotedOnce()
      throws IOException {
    ground()
        .inStore(
            db().main(),
            rows -> {
              fill(rows);
              assertThat(rows.idleSince(NOON.plusSeconds(10), false)).containsExactly("b");
              assertThat(rows.idleSince(NOON.plusSeconds(99), true)).isEmpty();
              rows.delete("a");
              assertThat(List.of(rows.session("a"), rows.message("1"))).allMatch(Optional::isEmpty);
              assertThat(List.of(rows.noteReplayed("x"), rows.noteReplayed("x")))
                  .containsExactly(true, false);
              return true;
            });
  }

  @Test
  default void onlyMessagesWithToolCallsGetNewTerms() throws IOException {
    ground()
        .inStore(
            db().main(),
            rows -> {
              fill(rows);
              rows.insert(
                  Message.builder().from(message("4", "assistant", "")).toolCalls("brew").build(),
                  40,
                  Optional.empty());
              rows.setTermsOfToolCalls(message -> Optional.of("kettle"));
              assertThat(rows.match("\"kettle\"", Search.of("").build()))
                  .extracting(Message::id)
                  .containsExactly("4");
              return true;
            });
  }
}
