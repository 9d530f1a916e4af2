package dev.walguard.model.sessions;

import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import org.immutables.value.Value;

/** One turn of a conversation. */
@Value.Immutable
public interface Message {
  /** Starts with nothing set. {@code SessionStore.message} fills in a new id and the time. */
  static ImmutableMessage.Builder builder() {
    return ImmutableMessage.builder();
  }

  /** Unique in the store, and never changed. Appending the same message again adds nothing. */
  String id();

  /** The id of its session. */
  String session();

  /** Who speaks, such as {@code user}, {@code assistant} or {@code tool}. */
  String role();

  /** The text, which may be empty. */
  String content();

  /** The tool whose result this is. */
  Optional<String> toolName();

  /**
   * The tool calls that the message requests, usually as JSON. They are stored as given, and can be
   * searched.
   */
  Optional<String> toolCalls();

  /** The id of the tool call that the message answers. */
  Optional<String> toolCallId();

  /** Its length in tokens, if known. */
  OptionalLong tokens();

  /**
   * When the message was written. A transcript is ordered by when messages were appended, not by
   * this time.
   */
  Instant time();
}
