package dev.walguard.domain.session;

import dev.walguard.model.sessions.ImportReport;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Imports the sessions and messages of an export into the session store within one transaction, and
 * counts what it added and skipped.
 */
final class SessionImport implements SessionFiles.Reader {
  private final SessionRows rows;
  private final MessageAppender appender;

  /**
   * The ids of the sessions that a message has referred to but that have not been read yet, each
   * with the location of the first such message. Each has a placeholder in the store.
   */
  private final Map<String, String> missingSessions = new LinkedHashMap<>();

  private long sessions;
  private long messages;
  private long alreadyThere;

  SessionImport(SessionRows rows, Instant time) {
    this.rows = rows;
    this.appender = new MessageAppender(rows, time);
  }

  @Override
  public void session(Session session, String location) throws IOException {
    try {
      if (missingSessions.remove(session.id()) != null) {
        rows.put(EntryValidator.checked(session));
        sessions++;
      } else if (appender.addIfMissing(EntryValidator.checked(session))) {
        sessions++;
      } else {
        alreadyThere++;
      }
    } catch (SessionFiles.BadInput e) {
      throw new SessionFiles.BadInput(location + ": " + e.getMessage());
    }
  }

  @Override
  public void message(Message given, String location) throws IOException {
    try {
      Message message = EntryValidator.checked(given);
      if (appender.addIfMissing(MessageAppender.placeholderSessionFor(message))) {
        missingSessions.put(message.session(), location);
      }
      MessageAppender.Result result = appender.add(message);
      if (result == MessageAppender.Result.ID_TAKEN) {
        throw new SessionFiles.BadInput("another message has its id");
      }
      messages += result == MessageAppender.Result.ADDED ? 1 : 0;
      alreadyThere += result == MessageAppender.Result.ADDED ? 0 : 1;
    } catch (SessionFiles.BadInput e) {
      throw new SessionFiles.BadInput(location + ": " + e.getMessage());
    }
  }

  ImportReport finish() throws SessionFiles.BadInput {
    if (!missingSessions.isEmpty()) {
      throw new SessionFiles.BadInput(
          missingSessions.values().iterator().next()
              + ": its session is neither in the file nor in the store");
    }
    return new ImportReport(sessions, messages, alreadyThere, /* inactive= */ 0);
  }
}
