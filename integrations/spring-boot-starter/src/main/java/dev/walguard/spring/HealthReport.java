package dev.walguard.spring;

import dev.walguard.GuardedDatabase;
import dev.walguard.model.DatabaseState;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The health of the guarded databases, in a form that does not depend on the version of Spring
 * Boot.
 *
 * @param up whether every database accepts writes
 * @param details the facts about each database, by the name of its data source's bean
 */
record HealthReport(boolean up, Map<String, Map<String, String>> details) {
  /** Checks the files of every database now. */
  static HealthReport of(WalGuardMonitor monitor) {
    Map<String, Map<String, String>> details = new TreeMap<>();
    monitor.unreachable().forEach((name, error) -> details.put(name, Map.of("message", error)));
    boolean up = details.isEmpty();
    for (Map.Entry<String, GuardedDatabase> entry : monitor.databases().entrySet()) {
      DatabaseState state = entry.getValue().state();
      Map<String, String> facts = new LinkedHashMap<>();
      facts.put("database", entry.getValue().path().toString());
      state.halt().ifPresent(cause -> facts.put("cause", cause.code()));
      state.message().ifPresent(message -> facts.put("message", message));
      details.put(entry.getKey(), facts);
      up &= state.writable();
    }
    return new HealthReport(up, details);
  }
}
