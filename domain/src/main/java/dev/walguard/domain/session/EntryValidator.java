package dev.walguard.domain.session;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionFiles;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Validates sessions and messages before the session store saves them. It accepts only values that
 * a read or an export will return unchanged, and truncates times to microseconds.
 */
final class EntryValidator {
  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");
  private static final int MAX_ID_LENGTH = 1024;

  /** The bytes to allow for the field names, times and numbers on an exported JSON line. */
  private static final int LINE_OVERHEAD = 512;

  private EntryValidator() {}

  /**
   * Makes a replacement id for a message whose id is taken, by appending "#" and a number. The
   * original is shortened if the result would be too long.
   */
  static String numbered(String id, int number) {
    String suffix = "#" + number;
    int end = Math.min(id.length(), MAX_ID_LENGTH - suffix.length());
    boolean splitsPair = end < id.length() && Character.isLowSurrogate(id.charAt(end));
    return id.substring(0, splitsPair ? end - 1 : end) + suffix;
  }

  static Session checked(Session session) throws SessionFiles.BadInput {
    checkNames(Map.of("id", session.id(), "source", session.source()));
    checkTexts(
        Stream.of(
            Optional.of(session.id() + " " + session.source()),
            session.title(),
            session.model(),
            session.parent()));
    Optional<Instant> ended =
        session.ended().isPresent()
            ? Optional.of(checkedTime(session.ended().get()))
            : Optional.empty();
    return Session.builder()
        .from(session)
        .started(checkedTime(session.started()))
        .ended(ended)
        .build();
  }

  static Message checked(Message message) throws SessionFiles.BadInput {
    checkNames(Map.of("id", message.id(), "session", message.session(), "role", message.role()));
    checkTexts(
        Stream.of(
            Optional.of(message.id() + " " + message.session() + " " + message.role()),
            Optional.of(message.content()),
            message.toolName(),
            message.toolCalls(),
            message.toolCallId()));
    if (message.tokens().orElse(0) < 0 || message.tokens().orElse(0) > Integer.MAX_VALUE) {
      throw new SessionFiles.BadInput("the token count is negative or absurd");
    }
    return Message.builder().from(message).time(checkedTime(message.time())).build();
  }

  private static void checkNames(Map<String, String> names) throws SessionFiles.BadInput {
    for (Map.Entry<String, String> name : names.entrySet()) {
      if (name.getValue().isEmpty() || name.getValue().length() > MAX_ID_LENGTH) {
        throw new SessionFiles.BadInput(
            "the " + name.getKey() + " is empty, or over " + MAX_ID_LENGTH + " characters");
      }
    }
  }

  private static void checkTexts(Stream<Optional<String>> texts) throws SessionFiles.BadInput {
    long bytes = LINE_OVERHEAD;
    for (String text : texts.flatMap(Optional::stream).toList()) {
      if (text.codePoints()
          .anyMatch(c -> c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
        throw new SessionFiles.BadInput(
            "a text has half of a surrogate pair, which UTF-8 cannot hold");
      }
      bytes += text.chars().mapToLong(EntryValidator::bytesInJson).sum();
    }
    if (bytes > SessionFiles.MAX_LINE_LENGTH) {
      throw new SessionFiles.BadInput("as JSON it is over 64 MiB");
    }
  }

  /**
   * Returns an upper bound on the bytes that a character takes in an export, where characters that
   * are unsafe for a terminal are escaped.
   */
  private static long bytesInJson(int c) {
    if (c == '"' || c == '\\' || c == '\n' || c == '\t') {
      return 2;
    }
    if (Character.isISOControl(c) || (c >= 0x2028 && c <= 0x2069)) {
      return 6;
    }
    return c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate((char) c) ? 2 : 3;
  }

  private static Instant checkedTime(Instant time) throws SessionFiles.BadInput {
    if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
      throw new SessionFiles.BadInput("a time is outside the years 1 to 9999");
    }
    return time.truncatedTo(ChronoUnit.MICROS);
  }
}
