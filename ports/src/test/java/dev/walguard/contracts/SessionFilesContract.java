package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link SessionFiles}. */
public interface SessionFilesContract extends Contract {
  private static SessionFiles.Reader into(List<Object> found) {
    return new SessionFiles.Reader() {
      @Override
      public void session(Session session, String where) {
        found.add(session);
      }

      @Override
      public void message(Message message, String where) {
        found.add(message);
      }
    };
  }

  private static SessionFiles.HermesReader rowsInto(List<Object> found) {
    return new SessionFiles.HermesReader() {
      @Override
      public void session(Session session, String where) {
        found.add(session);
      }

      @Override
      public void message(SessionFiles.HermesMessage row, String where) {
        found.add(row.active() ? row.message() : where);
      }

      @Override
      public void unreadColumn(String column) {
        found.add(column);
      }
    };
  }

  @Test
  default void whatAStoreHoldsComesBackFromItsLinesAndABadLineIsNamed() throws IOException {
    SessionFiles files = port(SessionFiles.class);
    ground().inStore(db().main(), SessionRowsContract::fill);
    List<Object> stored = new ArrayList<>();
    StringBuilder lines = new StringBuilder();
    files.read(
        db().main(),
        IntegrityChecker.Reading.MAIN_FILE_ONLY,
        rows -> {
          rows.everything(stored::add, stored::add);
          rows.everything(
              session -> lines.append(files.line(session)).append('\n'),
              message -> lines.append(files.line(message)).append('\n'));
          return true;
        });
    files.drain(file("pipe", lines + "nonsense\n"), file("drained", ""));
    List<Object> read = new ArrayList<>();
    assertThatThrownBy(() -> files.readLines(ground().folder().resolve("drained"), into(read)))
        .isInstanceOf(SessionFiles.BadInput.class)
        .hasMessageContaining("line 6");
    assertThat(read).hasSize(5).isEqualTo(stored);
  }

  @Test
  default void hermesAgentsTablesAreReadAndAnyOtherDatabaseIsBadInput() throws IOException {
    List<Object> read = new ArrayList<>();
    port(SessionFiles.class)
        .readHermes(
            copy(
                "CREATE TABLE sessions(id, started_at); CREATE TABLE messages(id, session_id, role, timestamp, content, active);"
                    + "INSERT INTO sessions VALUES ('s', 1772366400); INSERT INTO messages VALUES (1, 's', 'user', 1772366400, 'hello', 1); INSERT INTO messages VALUES (2, 's', 'user', 1772366400, 'undone', 0)"),
            rowsInto(read));
    assertThat(read)
        .containsExactly(
            Session.builder().id("s").source("hermes").started(NOON).build(),
            Message.builder()
                .id("hermes:s:1")
                .session("s")
                .role("user")
                .content("hello")
                .time(NOON)
                .build(),
            "message 2");
    assertThatThrownBy(() -> port(SessionFiles.class).readHermes(copy(NOTES), rowsInto(read)))
        .isInstanceOf(SessionFiles.BadInput.class);
  }
}
