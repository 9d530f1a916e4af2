package dev.walguard.model.sessions;

import java.util.List;

/**
 * What an import added to a session store.
 *
 * @param alreadyThere the number of sessions and messages that were skipped because the store
 *     already had them
 * @param inactive the number of messages that were skipped because a Hermes Agent file marks them
 *     as taken back. Messages that it has only compacted are imported
 * @param columnsLeftOut the columns of a Hermes Agent file that hold values for which the store has
 *     no field, each as {@code table.column}
 */
public record ImportReport(
    long sessions, long messages, long alreadyThere, long inactive, List<String> columnsLeftOut) {
  /** Copies the list. */
  public ImportReport {
    columnsLeftOut = List.copyOf(columnsLeftOut);
  }

  /** Creates the report of an import that left out no column. */
  public ImportReport(long sessions, long messages, long alreadyThere, long inactive) {
    this(sessions, messages, alreadyThere, inactive, List.of());
  }
}
