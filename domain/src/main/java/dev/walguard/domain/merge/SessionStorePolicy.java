package dev.walguard.domain.merge;

import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.util.Map;

/**
 * The rules for merging two generations of a session store, whose ids are unique across processes.
 */
final class SessionStorePolicy implements MergePolicy {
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
   * Returns this policy if both schemas are those of a session store of the same version, and the
   * general policy otherwise.
   */
  static MergePolicy ifApplicable(SchemaMap current, SchemaMap retired) {
    return current.applicationId() == SessionRows.APPLICATION_ID
            && retired.applicationId() == current.applicationId()
            && retired.userVersion() == current.userVersion()
        ? new SessionStorePolicy()
        : GENERAL;
  }

  /**
   * A session store detaches and rebuilds its own search index, so differences in that index are
   * not reported.
   */
  @Override
  public boolean reportsDifferenceIn(String object) {
    return !object.contains(SessionRows.SEARCH_INDEX);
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
