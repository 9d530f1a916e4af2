package dev.walguard.domain.session;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Appends messages to the session store within one transaction. It gives each a position in its
 * session, and recognizes a message that was appended before.
 */
final class MessageAppender {
  /** What became of a message. */
  enum Result {
    ADDED,
    ALREADY_THERE,
    ID_TAKEN
  }

  private final SessionRows rows;
  private final long nowMicros;

  MessageAppender(SessionRows rows, Instant time) {
    this.rows = rows;
    this.nowMicros =
        TimeUnit.SECONDS.toMicros(time.getEpochSecond())
            + TimeUnit.NANOSECONDS.toMicros(time.getNano());
  }

  /**
   * Appends a message. Its position is the time of the append in microseconds, or the session's
   * last position plus one if that is greater, as it is after the clock has gone back. Positions
   * are times so that the messages of two generations fall into order when they are merged.
   */
  Result add(Message message) throws IOException {
    return add(message, nextPosition(message));
  }

  /**
   * Appends a message that was spooled while the store could not be written, at the position that
   * it would have had then. If its id is taken it gets a numbered one, since the caller is no
   * longer there to get an error.
   */
  void addSpooled(Message message, int indexInBatch) throws IOException {
    addUnderAnyId(message, nowMicros + indexInBatch);
  }

  /** Appends a message, under a numbered id if a different message has its id. */
  Result addUnderAnyId(Message message) throws IOException {
    return addUnderAnyId(message, nextPosition(message));
  }

  /** Adds a message at a position, under a numbered id if a different message has its id. */
  Result addUnderAnyId(Message message, long position) throws IOException {
    Result result = add(message, position);
    for (int n = 2; result == Result.ID_TAKEN; n++) {
      result =
          add(
              Message.builder().from(message).id(EntryValidator.numbered(message.id(), n)).build(),
              position);
    }
    return result;
  }

  private long nextPosition(Message message) throws IOException {
    return Math.max(nowMicros, rows.lastPosition(message.session()) + 1);
  }

  /** Adds the session unless the store has one with its id, and returns whether it was added. */
  boolean addIfMissing(Session session) throws IOException {
    boolean missing = rows.session(session.id()).isEmpty();
    if (missing) {
      rows.put(session);
    }
    return missing;
  }

  /** Creates a placeholder session for a message whose session is missing. */
  static Session placeholderSessionFor(Message message) {
    return Session.builder()
        .id(message.session())
        .source("unknown")
        .started(message.time())
        .build();
  }

  private Result add(Message message, long position) throws IOException {
    Optional<Message> existing = rows.message(message.id());
    if (existing.isEmpty()) {
      rows.insert(message, position, SearchQuery.termsOf(message));
      return Result.ADDED;
    }
    // Ignore the time in the comparison, because a retried message may have been given a new one.
    return Message.builder().from(existing.get()).time(message.time()).build().equals(message)
        ? Result.ALREADY_THERE
        : Result.ID_TAKEN;
  }
}
