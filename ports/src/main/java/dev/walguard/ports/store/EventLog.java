package dev.walguard.ports.store;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;

/** Appends walguard's events to a log that outlives the process. */
public interface EventLog {
  void append(Instant time, String event, Path database, Map<String, String> details)
      throws IOException;
}
