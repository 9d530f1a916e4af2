package dev.walguard.model.sessions;

import java.time.Instant;
import java.util.Optional;
import org.immutables.value.Value;

/** A conversation. */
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

  /** What people know it by. */
  Optional<String> title();

  /** The model that answers in it. */
  Optional<String> model();

  /** The id of the session that it continues, which need not be in the store. */
  Optional<String> parent();

  /** When it began. */
  Instant started();

  /** Empty while it goes on. */
  Optional<Instant> ended();
}
