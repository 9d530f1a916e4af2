package dev.walguard.sqlite.session;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.sqlite.engine.Sql;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the sessions and messages of a Hermes Agent {@code state.db}. Only a few columns are
 * required, because the others vary by version.
 */
final class HermesTables {
  private final Sql sql;
  private final List<String> unreadColumns = new ArrayList<>();

  HermesTables(Sql sql) {
    this.sql = sql;
  }

  void read(SessionFiles.HermesReader reader) throws IOException, SQLException {
    String sessions =
        columns(
            "sessions",
            List.of("id", "started_at"),
            List.of("source", "title", "model", "parent_session_id", "ended_at"));
    String messages =
        columns(
            "messages",
            List.of("id", "session_id", "role", "timestamp"),
            List.of(
                "content",
                "tool_name",
                "tool_calls",
                "tool_call_id",
                "token_count",
                "active",
                "compacted"));
    readSessions(sessions, reader);
    readMessages(messages, reader);
    unreadColumns.forEach(reader::unreadColumn);
  }

  private void readSessions(String columns, SessionFiles.HermesReader reader) throws IOException {
    sql.stream(
        "SELECT " + columns + " FROM sessions",
        row -> {
          String where = "session " + row.getString(1);
          reader.session(
              Session.builder()
                  .id(text(row, 1, where))
                  .started(time(row, 2, where))
                  .source(Sql.optional(row, 3).orElse("hermes"))
                  .title(Sql.optional(row, 4))
                  .model(Sql.optional(row, 5))
                  .parent(Sql.optional(row, 6))
                  .ended(
                      row.getObject(7) == null
                          ? Optional.empty()
                          : Optional.of(time(row, 7, where)))
                  .build(),
              where);
          return true;
        });
  }

  private void readMessages(String columns, SessionFiles.HermesReader reader) throws IOException {
    sql.stream(
        "SELECT " + columns + " FROM messages ORDER BY id",
        row -> {
          String where = "message " + row.getString(1);
          // Hermes's message_uid is not unique, and its id is unique only within this file, so the
          // new id includes the session's id.
          String content = Sql.optional(row, 5).orElse("");
          Message message =
              Message.builder()
                  .id("hermes:" + text(row, 2, where) + ":" + text(row, 1, where))
                  .session(text(row, 2, where))
                  .role(text(row, 3, where))
                  .time(time(row, 4, where))
                  .content(HermesContent.textOf(content))
                  .toolName(Sql.optional(row, 6))
                  .toolCalls(Sql.optional(row, 7))
                  .toolCallId(Sql.optional(row, 8))
                  .tokens(
                      row.getObject(9) instanceof Number tokens
                          ? OptionalLong.of(tokens.longValue())
                          : OptionalLong.empty())
                  .build();
          boolean active = row.getObject(10) == null || row.getBoolean(10);
          reader.message(
              new SessionFiles.HermesMessage(message, content, active, row.getBoolean(11)), where);
          return true;
        });
  }

  /**
   * Returns the columns to select, with NULL in place of an optional column that the table lacks.
   * Notes the table's other columns as unread.
   */
  private String columns(String table, List<String> required, List<String> optional)
      throws SQLException, IOException {
    List<String> present =
        sql.list("SELECT lower(name) FROM pragma_table_info(?)", row -> row.getString(1), table);
    for (String column : required) {
      if (!present.contains(column)) {
        throw new SessionFiles.BadInput(
            "it is a database, but not Hermes Agent's: it has no column "
                + table
                + "."
                + column
                + ". To import another store, export that first");
      }
    }
    noteColumnsWithValues(
        table,
        present.stream()
            .filter(column -> !required.contains(column) && !optional.contains(column))
            .toList());
    return Stream.concat(required.stream(), optional.stream())
        .map(column -> present.contains(column) ? column : "NULL")
        .collect(Collectors.joining(", "));
  }

  /**
   * Notes the columns that have a value other than NULL, zero or an empty text, in one pass over
   * the table.
   */
  private void noteColumnsWithValues(String table, List<String> columns)
      throws SQLException, IOException {
    if (columns.isEmpty()) {
      return;
    }
    String tests =
        columns.stream()
            .map(column -> "max(+\"" + column.replace("\"", "\"\"") + "\" NOT IN ('', x'', 0))")
            .collect(Collectors.joining(", "));
    sql.stream(
        "SELECT " + tests + " FROM " + table,
        row -> {
          for (int i = 0; i < columns.size(); i++) {
            if (row.getBoolean(i + 1)) {
              unreadColumns.add(table + "." + columns.get(i));
            }
          }
          return true;
        });
  }

  private static String text(ResultSet row, int column, String where)
      throws SQLException, IOException {
    String name = row.getMetaData().getColumnName(column);
    return Sql.optional(row, column)
        .orElseThrow(() -> new SessionFiles.BadInput(where + ": " + name + " is NULL"));
  }

  /**
   * Reads the value as an object, because SQLite may round a REAL to 15 digits when it converts it
   * to text, which loses microseconds.
   */
  private static Instant time(ResultSet row, int column, String where)
      throws SQLException, IOException {
    String name = row.getMetaData().getColumnName(column);
    return Times.parse(String.valueOf(row.getObject(column)))
        .orElseThrow(() -> new SessionFiles.BadInput(where + ": " + name + " is not a time"));
  }
}
