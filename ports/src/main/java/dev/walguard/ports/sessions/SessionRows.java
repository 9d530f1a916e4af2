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
import java.util.function.Predicate;

/** A store's tables, within one transaction. */
public interface SessionRows {
  /** SQLite's application id of a store: "WGSS". */
  int APPLICATION_ID = 0x57475353;

  /** The start of the names of the search index and all that belongs to it. */
  String SEARCH_INDEX = "messages_fts";

  Format format() throws IOException;

  /** Takes the schema from the version before to this one. */
  void migrateTo(int version) throws IOException;

  Optional<Session> session(String id) throws IOException;

  /** Adds it, or replaces the one with its id. */
  void put(Session session) throws IOException;

  /** Newest first. */
  List<SessionSummary> list(int limit, long offset) throws IOException;

  /** Those without a message, start or end from that time on. */
  List<String> idleSince(Instant time, boolean endedOnly) throws IOException;

  /** With its messages. */
  void delete(String session) throws IOException;

  Optional<Message> message(String id) throws IOException;

  /** Zero if the session has no message. */
  long lastPosition(String session) throws IOException;

  /** {@code terms} is what the index gets, if that is not the content. */
  void insert(Message message, long position, Optional<String> terms) throws IOException;

  /** By position, from behind the message {@code after}. */
  List<Message> transcript(String session, Optional<String> after, int limit) throws IOException;

  /** Each session, oldest first, and then its messages. */
  void everything(Sink<Session> sessions, Sink<Message> messages) throws IOException;

  /** The best matches of an FTS5 expression, within the search's filters. */
  List<Message> match(String expression, Search search) throws IOException;

  /** The newest messages that pass the test, within the search's filters. */
  List<Message> scan(Predicate<String> content, Search search) throws IOException;

  boolean indexAttached() throws IOException;

  /** From now on, writing does not touch the index. */
  void detachIndex() throws IOException;

  /** Makes the index anew, whatever is left of it, and attaches it. */
  void rebuildIndex() throws IOException;

  /** Says false if this batch of the spool was noted before. */
  boolean noteReplayed(String batch) throws IOException;

  StoreStats stats() throws IOException;

  /** What kind of file it is, and the newest version that {@link #migrateTo} knows. */
  record Format(int applicationId, int version, boolean empty, int newestKnown) {}

  /** Takes values one by one. */
  interface Sink<T> {
    void accept(T value) throws IOException;
  }
}
