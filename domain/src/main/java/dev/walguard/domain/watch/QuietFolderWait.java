package dev.walguard.domain.watch;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Waits until a database's folder has stopped changing. */
public final class QuietFolderWait {
  /**
   * How long the folder must be unchanged before the watcher acts. Files are often deleted or moved
   * one after another, and acting in between would interfere.
   */
  private static final Duration QUIET_PERIOD = Duration.ofMillis(20);

  private static final int MAX_QUIET_WAITS = 10;

  private final FileLookup lookup;
  private final Time time;

  public QuietFolderWait(FileLookup lookup, Time time) {
    this.lookup = lookup;
    this.time = time;
  }

  void await(DatabaseFiles db) throws IOException {
    Optional<Long> modified = Optional.empty();
    for (int waits = 0; waits < MAX_QUIET_WAITS; waits++) {
      Optional<Long> now =
          Optional.of(lookup.stat(db.folder()).map(FileFacts::modified).orElse(0L));
      if (now.equals(modified)) {
        return;
      }
      modified = now;
      time.pause(QUIET_PERIOD);
    }
  }
}
