package dev.walguard.domain.session;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Adds messages within one transaction. */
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
   * A position is the time of the append, or one more than the last if the clock has gone back. So
   * two generations' messages fall into order when they are merged.
   */
  Result add(Message message) throws IOException {
    return add(message, nextPosition(message));
  }

  /**
   * For a message that was to be appended back then. Nobody is there to be told if its id is taken.
   */
  void addLate(Message message, int indexInBatch) throws IOException {
    addUnderAnyId(message, nowMicros + indexInBatch);
  }

  /** For a message whose id is not its own choice. */
  Result addUnderAnyId(Message message) throws IOException {
    return addUnderAnyId(message, nextPosition(message));
  }

  private Result addUnderAnyId(Message message, long position) throws IOException {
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

  /** Says whether it was new. */
  boolean addIfMissing(Session session) throws IOException {
    boolean missing = rows.session(session.id()).isEmpty();
    if (missing) {
      rows.put(session);
    }
    return missing;
  }

  /** For a message whose session is gone. */
  static Session standInFor(Message message) {
    return Session.builder()
        .id(message.session())
        .source("unknown")
        .started(message.time())
        .build();
  }

  private Result add(Message message, long position) throws IOException {
    Optional<Message> existing = rows.message(message.id());
    if (existing.isEmpty()) {
      rows.insert(message, position, SearchQuery.indexed(message.content()));
      return Result.ADDED;
    }
    // A retry may have been given the time anew.
    return Message.builder().from(existing.get()).time(message.time()).build().equals(message)
        ? Result.ALREADY_THERE
        : Result.ID_TAKEN;
  }
}
