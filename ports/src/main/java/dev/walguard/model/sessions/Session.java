package dev.walguard.model.sessions;

import java.time.Instant;
import java.util.Optional;
import org.immutables.value.Value;

/** A conversation in a session store. */
@Value.Immutable
public interface Session {
  /** Starts with nothing set. {@code SessionStore.session} fills in a new id and the time. */
  static ImmutableSession.Builder builder() {
    return ImmutableSession.builder();
  }

  /** Unique in the store. */
  String id();

  /** Where it takes place, such as {@code cli} or {@code desktop}. */
  String source();

  /** The title that is shown to people. */
  Optional<String> title();

  /** The model that answers in it. */
  Optional<String> model();

  /** The id of the session that it continues, which need not be in the store. */
  Optional<String> parent();

  /** When it began. */
  Instant started();

  /** When the session ended; empty while it is still going on. */
  Optional<Instant> ended();
}
