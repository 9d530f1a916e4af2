package dev.walguard.sessions;

import dev.walguard.Check;
import dev.walguard.GuardedDatabase;
import dev.walguard.ImmutableOpenOptions;
import dev.walguard.OpenOptions;
import dev.walguard.WalGuard;
import dev.walguard.internal.Home;
import dev.walguard.internal.sessions.Ids;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.StoreHealth;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.ImmutableMessage;
import dev.walguard.model.sessions.ImmutableSession;
import dev.walguard.model.sessions.ImportReport;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.model.sessions.StoreStats;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Sessions and their messages, in a guarded database. It is safe to share between threads, and the
 * file between processes. Get one from {@link WalGuard#sessions}.
 *
 * <pre>{@code
 * try (SessionStore store = WalGuard.create().sessions(SessionStore.defaultPath())) {
 *   Session session = store.create(SessionStore.session("cli").title("Trip").build());
 *   store.append(SessionStore.message(session.id(), "user", "Plan a week in Kyoto").build());
 *   List<Hit> hits = store.search(Search.of("kyoto").build());
 * }
 * }</pre>
 */
public interface SessionStore extends AutoCloseable {
  /** {@code state.db} in {@code WALGUARD_HOME}. */
  static Path defaultPath() {
    return Home.resolve().resolve("state.db");
  }

  /**
   * The options that a store opens with: checked in full up to 64 MiB, and in the background above
   * that. Damage that a repair loses nothing by is repaired.
   */
  static ImmutableOpenOptions.Builder options() {
    return OpenOptions.builder().check(Check.AT_OPEN).repairAtOpen(true).fullCheckLimit(64L << 20);
  }

  /** Starts a session with a new id, beginning now. */
  static ImmutableSession.Builder session(String source) {
    return Session.builder().id(Ids.next()).source(source).started(Ids.now());
  }

  /** Starts a message with a new id and the present time. */
  static ImmutableMessage.Builder message(String session, String role, String content) {
    return Message.builder()
        .id(Ids.next())
        .session(session)
        .role(role)
        .content(content)
        .time(Ids.now());
  }

  /** The store's file, with links resolved. */
  Path path();

  /** Adds a session, whose id must be new, and returns it as stored. */
  Session create(Session session) throws SQLException;

  /** The session with this id, if there is one. */
  Optional<Session> find(String session) throws SQLException;

  /** Sets the session's end to now. Messages can still be appended. */
  Session end(String session) throws SQLException;

  /** Gives the session a new title. */
  Session rename(String session, String title) throws SQLException;

  /** A page of sessions, newest first. */
  List<SessionSummary> list(int limit, long offset) throws SQLException;

  /** Removes a session with its messages, and says whether there was one. */
  boolean delete(String session) throws SQLException;

  /**
   * The ids of the sessions in which nothing has happened from that time on: what {@link #prune}
   * would remove.
   */
  List<String> idleSince(Instant time, boolean endedOnly) throws SQLException;

  /** Removes those sessions, and returns their ids. */
  List<String> prune(Instant idleSince, boolean endedOnly) throws SQLException;

  /**
   * Adds a message to the end of its session, durably, and returns it as stored.
   *
   * @throws SpooledException if the store is halted; the message is then added later
   */
  default Message append(Message message) throws SQLException {
    return append(List.of(message)).get(0);
  }

  /** The same for several messages: all of them, or none. */
  default List<Message> append(List<Message> messages) throws SQLException {
    return append(List.of(), messages);
  }

  /**
   * The same, first creating those of the sessions that are not there. Unlike {@link #create}, this
   * is spooled too.
   */
  List<Message> append(List<Session> sessions, List<Message> messages) throws SQLException;

  /** A page of a session's messages, in order, from behind the one with the id {@code after}. */
  List<Message> transcript(String session, Optional<String> after, int limit) throws SQLException;

  /**
   * Hands over all of a session's messages, in order, without holding them all or keeping a
   * transaction open.
   */
  default void transcript(String session, Consumer<Message> messages) throws SQLException {
    int page = 100;
    for (List<Message> some = transcript(session, Optional.empty(), page); !some.isEmpty(); ) {
      some.forEach(messages);
      some =
          some.size() < page
              ? List.of()
              : transcript(session, Optional.of(some.get(page - 1).id()), page);
    }
  }

  /** The best matches first; without the index, the newest first. */
  List<Hit> search(Search search) throws SQLException;

  /** Makes the search index anew. Other writers wait meanwhile. */
  void rebuildSearch() throws SQLException;

  /** Hands over one snapshot of the whole store as JSON Lines, without the line ends. */
  void export(Consumer<String> lines) throws SQLException;

  /**
   * Adds what an export or a Hermes Agent database has and the store lacks: all of it, or nothing.
   */
  ImportReport importFrom(Path file) throws SQLException;

  /** Counts what it holds. */
  StoreStats stats() throws SQLException;

  /** Looks at the files now. It does not fail. */
  StoreHealth health();

  /** As {@link GuardedDatabase#heal}; then the spool is replayed. */
  void heal() throws SQLException;

  /** As {@link GuardedDatabase#rescue}; then the spool is replayed. */
  RescueReport rescue(RescueOptions options) throws SQLException;

  /** As {@link GuardedDatabase#repair}; then the spool is replayed. */
  RepairReport repair(RepairOptions options) throws SQLException;

  /** As {@link GuardedDatabase#close}. */
  @Override
  void close() throws SQLException;
}
