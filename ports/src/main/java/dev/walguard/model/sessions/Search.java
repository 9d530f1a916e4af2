package dev.walguard.model.sessions;

import java.time.Instant;
import java.util.Optional;
import org.immutables.value.Value;

/** A search of a session store's messages: the words to find, and optional filters. */
@Value.Immutable
public interface Search {
  /** Starts a search for what a person typed. */
  static ImmutableSearch.Builder of(String text) {
    return ImmutableSearch.builder().text(text);
  }

  /**
   * Words that must all occur. Quotes make a phrase, and a {@code *} after a word a prefix; nothing
   * else is special.
   */
  String text();

  /** Only in this session. */
  Optional<String> session();

  /** Only from this role. */
  Optional<String> role();

  /** Only from this time on. */
  Optional<Instant> since();

  /** Only before this time. */
  Optional<Instant> before();

  /** The maximum number of hits. The default is 20. */
  @Value.Default
  default int limit() {
    return 20;
  }
}
