package dev.walguard.torture;

import java.util.List;

/**
 * One database, and the incidents that happen to it in turn.
 *
 * @param onLoss the driver's option of that name
 * @param secondIsGuarded whether the second program also uses the driver when the application does
 */
record Story(
    long seed,
    String journalMode,
    int pageSize,
    String onLoss,
    boolean secondIsGuarded,
    List<Transaction> initialRows,
    List<Incident> incidents) {

  /**
   * Steps that begin with a closed, sound database. When they are over, the user follows walguard's
   * advice and stops what still runs, and the result is judged.
   */
  record Incident(List<Step> steps) {
    List<Fault> faults() {
      return steps.stream().filter(Fault.class::isInstance).map(Fault.class::cast).toList();
    }
  }

  boolean isGuarded(Way way, Role role) {
    return way == Way.DRIVER && (role == Role.APPLICATION || secondIsGuarded);
  }

  @Override
  public String toString() {
    return "story %d (journal_mode=%s, page_size=%d, onLoss=%s, second program %s)"
        .formatted(seed, journalMode, pageSize, onLoss, secondIsGuarded ? "guarded" : "plain");
  }
}
