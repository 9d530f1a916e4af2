package dev.walguard.sqlite.session;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.model.sessions.StoreStats;
import dev.walguard.ports.sessions.SessionRows;
import dev.walguard.sqlite.engine.Sql;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;

/** Runs the SQL statements of a session store. Times are stored as microseconds since the epoch. */
public final class SqlSessionRows implements SessionRows {
  private static final String SESSION =
      "s.id, s.source, s.title, s.model, s.parent, s.started, s.ended";
  private static final String MESSAGE =
      "m.id, m.session, m.role, m.content, m.tool_name, m.tool_calls, m.tool_call_id, m.tokens, m.time";
  private static final String IN_ORDER = " ORDER BY m.position, m.rowid";
  private static final String FILTERS =
      "(?1 IS NULL OR m.session = ?1) AND (?2 IS NULL OR m.role = ?2) AND m.time >= ?3 AND m.time < ?4";

  /**
   * Selects a placeholder for a session that has messages but no row. A repair can lose a session's
   * row and keep its messages.
   */
  private static final String PLACEHOLDER_SESSIONS =
      "SELECT session, 'unknown', NULL, NULL, NULL, min(time), NULL FROM messages WHERE %s GROUP BY session";

  private final Sql sql;
  private final StoreSchema schema;

  public SqlSessionRows(Sql sql) {
    this.sql = sql;
    this.schema = new StoreSchema(sql);
  }

  @Override
  public Format format() throws IOException {
    return Sql.callTranslated(schema::format);
  }

  @Override
  public void migrateTo(int version) throws IOException {
    Sql.runTranslated(() -> schema.migrateTo(version));
  }

  @Override
  public Optional<Session> session(String id) throws IOException {
    return list(
            "SELECT "
                + SESSION
                + " FROM sessions s WHERE id = ?1 UNION ALL "
                + PLACEHOLDER_SESSIONS.formatted("session = ?1")
                + " LIMIT 1",
            SqlSessionRows::sessionOf,
            id)
        .stream()
        .findFirst();
  }

  @Override
  public void put(Session session) throws IOException {
    update(
        """
        INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT DO UPDATE SET (source, title, model, parent, started, ended) = (?2, ?3, ?4, ?5, ?6, ?7)""",
        session.id(),
        session.source(),
        session.title(),
        session.model(),
        session.parent(),
        micros(session.started()),
        session.ended().map(SqlSessionRows::micros));
  }

  @Override
  public List<SessionSummary> list(int limit, long offset) throws IOException {
    String first =
        "(SELECT substr(content, 1, 120) FROM messages m WHERE session = s.id %s"
            + IN_ORDER
            + " LIMIT 1)";
    return list(
        """
        SELECT %s, (SELECT count(*) FROM messages WHERE session = s.id), coalesce(%s, %s, ''),
          coalesce((SELECT time FROM messages WHERE session = s.id ORDER BY position DESC LIMIT 1), started)
        FROM (SELECT * FROM sessions ORDER BY started DESC, id DESC LIMIT ? OFFSET ?) s ORDER BY started DESC, id DESC"""
            .formatted(SESSION, first.formatted("AND role = 'user'"), first.formatted("")),
        row ->
            new SessionSummary(
                sessionOf(row), row.getLong(8), row.getString(9), instant(row.getLong(10))),
        limit,
        offset);
  }

  @Override
  public List<String> idleSince(Instant time, boolean endedOnly) throws IOException {
    return list(
        """
        SELECT id FROM sessions s WHERE started < ?1 AND coalesce(ended < ?1, NOT ?2)
          AND NOT EXISTS (SELECT 1 FROM messages WHERE session = s.id AND time >= ?1) ORDER BY started""",
        row -> row.getString(1),
        micros(time),
        endedOnly);
  }

  @Override
  public void delete(String session) throws IOException {
    update("DELETE FROM messages WHERE session = ?", session);
    update("DELETE FROM sessions WHERE id = ?", session);
  }

  @Override
  public Optional<Message> message(String id) throws IOException {
    return list(
            "SELECT " + MESSAGE + " FROM messages m WHERE id = ?", SqlSessionRows::messageOf, id)
        .stream()
        .findFirst();
  }

  @Override
  public long lastPosition(String session) throws IOException {
    return Sql.callTranslated(
        () -> sql.number("SELECT max(position) FROM messages WHERE session = ?", session));
  }

  @Override
  public void insert(Message message, long position, Optional<String> terms) throws IOException {
    update(
        "INSERT INTO messages(id, session, role, content, tool_name, tool_calls, tool_call_id, tokens, time, position, terms) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        message.id(),
        message.session(),
        message.role(),
        message.content(),
        message.toolName(),
        message.toolCalls(),
        message.toolCallId(),
        message.tokens().stream().boxed().findFirst(),
        micros(message.time()),
        position,
        terms);
  }

  @Override
  public void setTermsOfToolCalls(Function<Message, Optional<String>> terms) throws IOException {
    // The ids are read first, because SQLite does not define what a query sees of its own updates.
    for (String id :
        list("SELECT id FROM messages WHERE tool_calls IS NOT NULL", row -> row.getString(1))) {
      update(
          "UPDATE messages SET terms = ?1 WHERE id = ?2 AND terms IS NOT ?1",
          message(id).flatMap(terms),
          id);
    }
  }

  @Override
  public List<Message> transcript(String session, Optional<String> after, int limit)
      throws IOException {
    String behind =
        after.isEmpty()
            ? "?2 IS NULL"
            : "(m.position, m.rowid) > (SELECT position, rowid FROM messages WHERE id = ?2)";
    return list(
        "SELECT "
            + MESSAGE
            + " FROM messages m WHERE session = ?1 AND "
            + behind
            + IN_ORDER
            + " LIMIT ?3",
        SqlSessionRows::messageOf,
        session,
        after,
        limit);
  }

  @Override
  public void everything(Sink<Session> sessions, Sink<Message> messages) throws IOException {
    sql.stream(
        "SELECT "
            + SESSION
            + " FROM sessions s UNION ALL "
            + PLACEHOLDER_SESSIONS.formatted(
                "session IN (SELECT session FROM messages EXCEPT SELECT id FROM sessions)")
            + " ORDER BY 6, 1",
        row -> {
          Session session = sessionOf(row);
          sessions.accept(session);
          sql.stream(
              "SELECT " + MESSAGE + " FROM messages m WHERE session = ?" + IN_ORDER,
              inner -> {
                messages.accept(messageOf(inner));
                return true;
              },
              session.id());
          return true;
        });
  }

  @Override
  public List<Message> match(String expression, Search search) throws IOException {
    return list(
        "SELECT "
            + MESSAGE
            + " FROM messages_fts f CROSS JOIN messages m ON m.rowid = f.rowid WHERE messages_fts MATCH ?5 AND "
            + FILTERS
            + " ORDER BY f.rank LIMIT ?6",
        SqlSessionRows::messageOf,
        search.session(),
        search.role(),
        since(search),
        before(search),
        expression,
        search.limit());
  }

  @Override
  public List<Message> scan(Predicate<Message> test, Search search) throws IOException {
    List<Message> found = new ArrayList<>();
    sql.stream(
        "SELECT "
            + MESSAGE
            + " FROM messages m WHERE "
            + FILTERS
            + (search.session().isPresent()
                ? " AND m.session = ?1 ORDER BY m.position DESC"
                : " ORDER BY m.rowid DESC"),
        row -> {
          Message message = messageOf(row);
          if (test.test(message)) {
            found.add(message);
          }
          return found.size() < search.limit();
        },
        search.session(),
        search.role(),
        since(search),
        before(search));
    return found;
  }

  @Override
  public boolean indexAttached() throws IOException {
    return Sql.callTranslated(schema::indexAttached);
  }

  @Override
  public void detachIndex() throws IOException {
    Sql.runTranslated(schema::detachIndex);
  }

  @Override
  public void rebuildIndex() throws IOException {
    Sql.runTranslated(schema::rebuildIndex);
  }

  @Override
  public boolean noteReplayed(String batch) throws IOException {
    return Sql.callTranslated(() -> sql.update("INSERT OR IGNORE INTO replayed VALUES (?)", batch))
        > 0;
  }

  @Override
  public StoreStats stats() throws IOException {
    return list(
            """
        SELECT (SELECT count(*) FROM sessions), count(*), CAST(total(tokens) AS INTEGER),
          (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) FROM messages""",
            row -> new StoreStats(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)))
        .get(0);
  }

  private <T> List<T> list(String query, Sql.Row<T> row, Object... parameters) throws IOException {
    return Sql.callTranslated(() -> sql.list(query, row, parameters));
  }

  private void update(String statement, Object... parameters) throws IOException {
    Sql.callTranslated(() -> sql.update(statement, parameters));
  }

  private static Session sessionOf(ResultSet row) throws SQLException {
    return Session.builder()
        .id(row.getString(1))
        .source(row.getString(2))
        .title(Sql.optional(row, 3))
        .model(Sql.optional(row, 4))
        .parent(Sql.optional(row, 5))
        .started(instant(row.getLong(6)))
        .ended(row.getObject(7) == null ? Optional.empty() : Optional.of(instant(row.getLong(7))))
        .build();
  }

  private static Message messageOf(ResultSet row) throws SQLException {
    return Message.builder()
        .id(row.getString(1))
        .session(row.getString(2))
        .role(row.getString(3))
        .content(row.getString(4))
        .toolName(Sql.optional(row, 5))
        .toolCalls(Sql.optional(row, 6))
        .toolCallId(Sql.optional(row, 7))
        .tokens(row.getObject(8) == null ? OptionalLong.empty() : OptionalLong.of(row.getLong(8)))
        .time(instant(row.getLong(9)))
        .build();
  }

  private static long since(Search search) {
    return search.since().map(SqlSessionRows::micros).orElse(Long.MIN_VALUE);
  }

  private static long before(Search search) {
    return search.before().map(SqlSessionRows::micros).orElse(Long.MAX_VALUE);
  }

  /**
   * Clamps the time to avoid overflow, because a search's bound may lie far outside the stored
   * times.
   */
  private static long micros(Instant time) {
    long seconds = Math.max(-1L << 42, Math.min(1L << 42, time.getEpochSecond()));
    return seconds * 1_000_000 + time.getNano() / 1000;
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
