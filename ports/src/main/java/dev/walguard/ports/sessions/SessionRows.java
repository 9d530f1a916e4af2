package dev.walguard.ports.sessions;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.model.sessions.StoreStats;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Reads and writes the tables of a session store, within one transaction. */
public interface SessionRows {
  /** SQLite's application id of a store: "WGSS". */
  int APPLICATION_ID = 0x57475353;

  /** The prefix of the names of the search index, its shadow tables and its triggers. */
  String SEARCH_INDEX = "messages_fts";

  Format format() throws IOException;

  /** Migrates the schema to this version from the version before it. */
  void migrateTo(int version) throws IOException;

  Optional<Session> session(String id) throws IOException;

  /** Adds the session, or replaces the session with the same id. */
  void put(Session session) throws IOException;

  /** Lists sessions, newest first. */
  List<SessionSummary> list(int limit, long offset) throws IOException;

  /**
   * Returns the ids of the sessions that have not started, ended or had a message since that time.
   */
  List<String> idleSince(Instant time, boolean endedOnly) throws IOException;

  /** Deletes a session with its messages. */
  void delete(String session) throws IOException;

  Optional<Message> message(String id) throws IOException;

  /** Returns the position of the session's last message; zero if it has none. */
  long lastPosition(String session) throws IOException;

  /**
   * Adds a message. {@code terms} is the text to index, if that differs from the message's content.
   */
  void insert(Message message, long position, Optional<String> terms) throws IOException;

  /** Sets the text to index, as {@link #insert} takes it, of every message that has tool calls. */
  void setTermsOfToolCalls(Function<Message, Optional<String>> terms) throws IOException;

  /**
   * Returns a session's messages in order, starting after the message whose id is {@code after}.
   */
  List<Message> transcript(String session, Optional<String> after, int limit) throws IOException;

  /** Passes on every session, oldest first, each followed by its messages. */
  void everything(Sink<Session> sessions, Sink<Message> messages) throws IOException;

  /** The best matches of an FTS5 expression, within the search's filters. */
  List<Message> match(String expression, Search search) throws IOException;

  /** The newest messages that pass the test, within the search's filters. */
  List<Message> scan(Predicate<Message> test, Search search) throws IOException;

  boolean indexAttached() throws IOException;

  /** Drops the triggers of the search index, so that writes no longer touch it. */
  void detachIndex() throws IOException;

  /** Rebuilds the search index, however damaged it is, and attaches it. */
  void rebuildIndex() throws IOException;

  /** Records that this batch of the spool was replayed. Returns false if it was recorded before. */
  boolean noteReplayed(String batch) throws IOException;

  StoreStats stats() throws IOException;

  /**
   * The file's application id and schema version, and the newest version that {@link #migrateTo}
   * knows.
   */
  record Format(int applicationId, int version, boolean empty, int newestKnown) {}

  /** Takes values one by one. */
  interface Sink<T> {
    void accept(T value) throws IOException;
  }
}
