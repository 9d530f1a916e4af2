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
 * Stores the conversations (sessions) of a chat or agent application, and their messages, in a
 * guarded database. Threads can share an instance, and processes can share the file. While the
 * database is halted, appended messages are saved in a folder beside it, the <em>spool</em>, and
 * are added later. Get a store from {@link WalGuard#sessions}.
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
  /** Returns the path of the default store, {@code state.db} in {@code WALGUARD_HOME}. */
  static Path defaultPath() {
    return Home.resolve().resolve("state.db");
  }

  /**
   * Returns a builder with a store's default options. A file of up to 64 MiB is checked in full at
   * open, and a larger one in the background. Damage is repaired at open if the repair loses
   * nothing.
   */
  static ImmutableOpenOptions.Builder options() {
    return OpenOptions.builder().check(Check.AT_OPEN).repairAtOpen(true).fullCheckLimit(64L << 20);
  }

  /** Returns a builder for a session that has a new id and starts now. */
  static ImmutableSession.Builder session(String source) {
    return Session.builder().id(Ids.next()).source(source).started(Ids.now());
  }

  /** Returns a builder for a message that has a new id and the current time. */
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

  /** Returns one page of the sessions, newest first. */
  List<SessionSummary> list(int limit, long offset) throws SQLException;

  /** Removes a session with its messages, and says whether there was one. */
  boolean delete(String session) throws SQLException;

  /**
   * Returns the ids of the sessions that have had no activity since the given time. {@link #prune}
   * would remove these sessions.
   */
  List<String> idleSince(Instant time, boolean endedOnly) throws SQLException;

  /** Removes the sessions that {@link #idleSince} lists, and returns their ids. */
  List<String> prune(Instant idleSince, boolean endedOnly) throws SQLException;

  /**
   * Adds a message to the end of its session, durably, and returns it as stored.
   *
   * @throws SpooledException if the store is halted; the message is then added later
   */
  default Message append(Message message) throws SQLException {
    return append(List.of(message)).get(0);
  }

  /** Appends several messages as {@link #append(Message)} does. Either all are added, or none. */
  default List<Message> append(List<Message> messages) throws SQLException {
    return append(List.of(), messages);
  }

  /**
   * Creates those of the sessions that do not exist yet, and then appends the messages. Unlike
   * {@link #create}, this also saves the sessions in the spool if the store is halted.
   */
  List<Message> append(List<Session> sessions, List<Message> messages) throws SQLException;

  /**
   * Returns one page of a session's messages, in order, starting after the message whose id is
   * {@code after}.
   */
  List<Message> transcript(String session, Optional<String> after, int limit) throws SQLException;

  /**
   * Passes all of a session's messages to the consumer, in order. They are read a page at a time,
   * so they are never all in memory, and no transaction stays open.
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

  /**
   * Returns the messages that match, best first. While the search index is unusable, they come
   * newest first.
   */
  List<Hit> search(Search search) throws SQLException;

  /** Rebuilds the search index. Other writers wait meanwhile. */
  void rebuildSearch() throws SQLException;

  /**
   * Exports one consistent snapshot of the whole store as JSON Lines. Each line is passed to the
   * consumer without its line ending.
   */
  void export(Consumer<String> lines) throws SQLException;

  /**
   * Imports the sessions and messages that the store lacks from an export or a Hermes Agent
   * database. Either all are added, or none.
   */
  ImportReport importFrom(Path file) throws SQLException;

  /** Returns the numbers of sessions, messages and tokens, and the size of the store. */
  StoreStats stats() throws SQLException;

  /**
   * Checks the files now, and returns the state of the database, the search index and the spool. A
   * failure is reported in the result, and is not thrown.
   */
  StoreHealth health();

  /** Runs {@link GuardedDatabase#heal}, and then adds the messages that wait in the spool. */
  void heal() throws SQLException;

  /** Runs {@link GuardedDatabase#rescue}, and then adds the messages that wait in the spool. */
  RescueReport rescue(RescueOptions options) throws SQLException;

  /** Runs {@link GuardedDatabase#repair}, and then adds the messages that wait in the spool. */
  RepairReport repair(RepairOptions options) throws SQLException;

  /** Closes the store as {@link GuardedDatabase#close} closes a database. */
  @Override
  void close() throws SQLException;
}
