package dev.walguard.domain.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.model.sessions.ImportReport;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Imports a Hermes Agent database into the session store within one transaction. The user cannot
 * correct that file by hand, so an id that is taken is numbered and a missing session gets a
 * placeholder, instead of failing the import.
 *
 * <p>When Hermes compacts a conversation, it marks the messages as inactive and compacted, and then
 * appends a summary and copies of the latest ones. It still shows the compacted messages, so they
 * are imported, and each only once.
 */
final class HermesImport implements SessionFiles.HermesReader {
  private static final int PAGE_SIZE = 100;

  private final SessionRows rows;
  private final MessageAppender appender;
  private final List<String> columnsLeftOut = new ArrayList<>();

  /** The digests of the compacted messages, and of what the store had in their sessions before. */
  private final Set<UUID> digests = new HashSet<>();

  private final Set<String> sessionsSeen = new HashSet<>();

  /**
   * The sessions that have messages in the store, none of which this import has reached yet. An
   * import by an older walguard left out the compacted messages, so those belong before the stored
   * ones.
   */
  private final Set<String> sessionsMissingTheirStart = new HashSet<>();

  private long sessions;
  private long messages;
  private long alreadyThere;
  private long inactive;

  HermesImport(SessionRows rows, Instant time) {
    this.rows = rows;
    this.appender = new MessageAppender(rows, time);
  }

  @Override
  public void session(Session session, String location) throws IOException {
    try {
      if (appender.addIfMissing(EntryValidator.checked(session))) {
        sessions++;
      } else {
        alreadyThere++;
      }
    } catch (SessionFiles.BadInput e) {
      throw new SessionFiles.BadInput(location + ": " + e.getMessage());
    }
  }

  @Override
  public void message(SessionFiles.HermesMessage row, String location) throws IOException {
    if (!row.active() && !row.compacted()) {
      inactive++;
      return;
    }
    try {
      if (add(EntryValidator.checked(row.message()), row)) {
        messages++;
      } else {
        alreadyThere++;
      }
    } catch (SessionFiles.BadInput e) {
      throw new SessionFiles.BadInput(location + ": " + e.getMessage());
    }
  }

  @Override
  public void unreadColumn(String column) {
    columnsLeftOut.add(column);
  }

  ImportReport finish() {
    return new ImportReport(sessions, messages, alreadyThere, inactive, columnsLeftOut);
  }

  /** Adds the message unless the store has it or a copy of it, and returns whether it was added. */
  private boolean add(Message message, SessionFiles.HermesMessage row) throws IOException {
    String session = message.session();
    if (sessionsSeen.add(session)) {
      sessions += appender.addIfMissing(MessageAppender.placeholderSessionFor(message)) ? 1 : 0;
      if (row.compacted()) {
        noteStoredMessages(session);
      }
    }
    // An older walguard imported structured content without decoding it.
    List<UUID> forms =
        Stream.of(message.content(), row.storedContent())
            .distinct()
            .map(content -> digest(message, content))
            .toList();
    boolean stored =
        rows.message(message.id())
            .filter(found -> forms.contains(digest(found, found.content())))
            .isPresent();
    boolean copy = forms.stream().anyMatch(digests::contains);
    if (row.compacted()) {
      digests.addAll(forms);
    }
    if (stored || !row.compacted()) {
      sessionsMissingTheirStart.remove(session);
    }
    if (stored || copy) {
      return false;
    }
    // Appended messages have times as their positions, so a count sorts before all of them.
    MessageAppender.Result result =
        sessionsMissingTheirStart.contains(session)
            ? appender.addUnderAnyId(message, messages + 1)
            : appender.addUnderAnyId(message);
    return result == MessageAppender.Result.ADDED;
  }

  private void noteStoredMessages(String session) throws IOException {
    List<Message> page = rows.transcript(session, Optional.empty(), PAGE_SIZE);
    while (!page.isEmpty()) {
      sessionsMissingTheirStart.add(session);
      page.forEach(message -> digests.add(digest(message, message.content())));
      page = rows.transcript(session, Optional.of(page.get(page.size() - 1).id()), PAGE_SIZE);
    }
  }

  /** Digests the fields that Hermes keeps when it copies a message. */
  private static UUID digest(Message message, String content) {
    String fields =
        String.join(
            "\0",
            message.session(),
            message.role(),
            message.time().toString(),
            message.toolName().orElse(""),
            message.toolCallId().orElse(""),
            message.toolCalls().orElse(""),
            content);
    return UUID.nameUUIDFromBytes(fields.getBytes(UTF_8));
  }
}
