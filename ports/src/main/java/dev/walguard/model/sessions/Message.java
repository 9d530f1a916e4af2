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

  /** The calls that it asks for, usually as JSON. The store does not read them. */
  Optional<String> toolCalls();

  /** The call that it answers. */
  Optional<String> toolCallId();

  /** Its length in tokens, if known. */
  OptionalLong tokens();

  /** When it was written. A transcript goes by the order of appending, not by this. */
  Instant time();
}
