package dev.walguard.domain.history;

import dev.walguard.model.Finding;
import dev.walguard.ports.history.HistoryFormat;
import java.util.List;
import java.util.Optional;

/**
 * A database's history, as {@link HistoryLocator} has found it.
 *
 * @param descriptor empty if it is missing or damaged
 * @param lastRecorded the last commit that the database's side folder knows of; zero if it knows
 *     none
 * @param findings what the user should know about the history as a whole
 */
record FoundHistory(
    String destination,
    String id,
    StoredHistory stored,
    Optional<HistoryFormat.Descriptor> descriptor,
    long lastRecorded,
    List<Finding> findings)
    implements AutoCloseable {
  Finding problem(String damage) {
    return Finding.problem(Finding.Kind.HISTORY, "In " + destination + ", " + damage + ".");
  }

  /**
   * Returns a problem if commits were recorded after this one, which is the last that the history
   * has.
   */
  Optional<Finding> missingAfter(long last) {
    return lastRecorded <= last
        ? Optional.empty()
        : Optional.of(
            Finding.problem(
                Finding.Kind.HISTORY,
                "Commits %d to %d were recorded, but are missing from %s."
                    .formatted(last + 1, lastRecorded, destination)));
  }

  @Override
  public void close() {
    stored.close();
  }
}
