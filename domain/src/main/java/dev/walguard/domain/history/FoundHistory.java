package dev.walguard.domain.history;

import dev.walguard.domain.rot.DamageNotes;
import dev.walguard.model.Finding;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import java.util.List;
import java.util.Optional;

/**
 * A database's history, as {@link HistoryLocator} has found it.
 *
 * @param descriptor empty if it is missing or damaged
 * @param state what its recorder has saved in the side folder
 * @param findings what the user should know about the history as a whole
 */
public record FoundHistory(
    String destination,
    String id,
    StoredHistory stored,
    Optional<HistoryFormat.Descriptor> descriptor,
    Optional<HistoryRecords.State> state,
    DamageNotes damageNotes,
    List<Finding> findings)
    implements AutoCloseable {
  /** The last commit that the database's side folder knows of; zero if it knows none. */
  long lastRecorded() {
    return state.map(saved -> saved.head().number()).orElse(0L);
  }

  Finding problem(String damage) {
    return Finding.problem(Finding.Kind.HISTORY, "In " + destination + ", " + damage + ".");
  }

  /**
   * Returns a problem if commits were recorded after this one, which is the last that the history
   * has.
   */
  Optional<Finding> missingAfter(long last) {
    return lastRecorded() <= last
        ? Optional.empty()
        : Optional.of(
            Finding.problem(
                Finding.Kind.HISTORY,
                "Commits %d to %d were recorded, but are missing from %s."
                    .formatted(last + 1, lastRecorded(), destination)));
  }

  @Override
  public void close() {
    stored.close();
  }
}
