package dev.walguard.domain.merge;

import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The rules for merging two generations of a session store, whose ids are unique across processes.
 */
final class SessionStorePolicy implements MergePolicy {
  /** These schema versions differ only in the words that the search index holds. */
  private static final Set<Integer> SAME_TABLES = Set.of(1, 2);

  /** The database's own values win, and the retired side fills in only what the database lacks. */
  private static final Map<String, Merger.Choice> SESSION_COLUMNS =
      Map.of(
          "source",
          Merger.Choice.CURRENT_IF_KNOWN,
          "title",
          Merger.Choice.CURRENT_IF_SET,
          "model",
          Merger.Choice.CURRENT_IF_SET,
          "parent",
          Merger.Choice.CURRENT_IF_SET,
          "started",
          Merger.Choice.SMALLER,
          "ended",
          Merger.Choice.CURRENT_IF_SET);

  /**
   * Returns this policy if both schemas are those of a session store with the same tables, and the
   * general policy otherwise.
   */
  static MergePolicy ifApplicable(SchemaMap current, SchemaMap retired) {
    return current.applicationId() == SessionRows.APPLICATION_ID
            && retired.applicationId() == current.applicationId()
            && (retired.userVersion() == current.userVersion()
                || SAME_TABLES.containsAll(List.of(retired.userVersion(), current.userVersion())))
        ? new SessionStorePolicy()
        : GENERAL;
  }

  /**
   * A session store rebuilds its own search index and migrates itself, so differences in that index
   * and in the schema version are not reported.
   */
  @Override
  public boolean reportsDifferenceIn(String object) {
    return !object.contains(SessionRows.SEARCH_INDEX) && !object.equals("user_version");
  }

  @Override
  public boolean keysIdentifyRows() {
    return true;
  }

  @Override
  public boolean finish(Merger.Comparison comparison) throws IOException {
    return comparison.mendSessions(SESSION_COLUMNS);
  }
}
