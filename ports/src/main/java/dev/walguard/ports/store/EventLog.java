package dev.walguard.ports.store;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;

/** A lasting record of what walguard did. */
public interface EventLog {
  void append(Instant time, String event, Path database, Map<String, String> details)
      throws IOException;
}
