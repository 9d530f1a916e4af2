package dev.walguard.domain.session;

import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Follows a session store's events to decide whether its search index can be trusted, and when it
 * may be rebuilt without being asked for.
 */
public final class SearchIndexState implements Consumer<Event> {
  /**
   * Set when a check has just found no damage outside the search index. Only then is it safe to
   * rebuild the index automatically.
   */
  private final AtomicBoolean rebuildIsSafe = new AtomicBoolean();

  private volatile boolean suspect;

  @Override
  public void accept(Event event) {
    boolean onlyTheIndex =
        event.type() == Event.Type.DAMAGE_FOUND
            && event.cause().equals(Optional.of(Cause.FTS_INDEX));
    if (onlyTheIndex || event.type() == Event.Type.CHECKED || event.type() == Event.Type.REPAIRED) {
      suspect = onlyTheIndex;
      rebuildIsSafe.set(true);
    }
  }

  /** Whether the last check found a problem in the index. */
  public boolean isSuspect() {
    return suspect;
  }

  /**
   * Rebuilds a suspect or detached index, once after each check that found the rest of the file
   * sound.
   */
  public void rebuildIfSafe(Store store) throws IOException {
    if (rebuildIsSafe.getAndSet(false)) {
      store.rebuildIndex(suspect);
      suspect = false;
    }
  }

  public void rebuild(Store store) throws IOException {
    store.rebuildIndex(/* evenIfAttached= */ true);
    suspect = false;
  }
}
