package dev.walguard.domain.merge;

import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SharedRows;
import dev.walguard.ports.engine.SharedRows.Side;
import dev.walguard.ports.engine.SharedRows.Trace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the conflicts that a merge cannot see by comparing final states, and records them in the
 * {@link MergePlan}.
 *
 * <p>There are two kinds: a side deleted a row and reused its key for another row, or a side
 * changed a row and later changed it back.
 */
final class MergeKeyCheck {
  /** Whether a side's row is the one that the ancestor had under that key. */
  enum Identity {
    SAME_ROW,
    OTHER_ROW,
    /** The change looks like an update, but could be a delete and an insert in one transaction. */
    UNCERTAIN
  }

  private final SharedRows shared;
  private final MergeHistory history;
  private final MergePlan plan;
  private final boolean noSharedCommits;
  private final Set<String> uncertainTables = new TreeSet<>();
  private boolean everyCommitSeen = true;

  /**
   * Prepares a check of the changes in {@code plan}.
   *
   * @param noSharedCommits whether the two sides are known to have no commit in common
   */
  MergeKeyCheck(SharedRows shared, MergeHistory history, MergePlan plan, boolean noSharedCommits) {
    this.shared = shared;
    this.history = history;
    this.plan = plan;
    this.noSharedCommits = noSharedCommits;
  }

  /** Runs the check, and returns a warning for each thing that it could not make certain. */
  List<String> run() throws IOException {
    // A change that one round adds to the plan can refer to rows that have not been checked yet, so
    // repeat until the plan stops growing.
    for (int changes = -1; changes != plan.size(); ) {
      changes = plan.size();
      check(shared.listMore().stream().filter(this::needsCheck).toList());
    }
    List<String> doubts = new ArrayList<>();
    uncertainTables.forEach(table -> doubts.add(MergeMessages.uncertainIdentity(table)));
    if (!everyCommitSeen) {
      doubts.add(MergeMessages.COMMITS_NOT_CHECKED);
    }
    return doubts;
  }

  /**
   * Decides whether a side's row is still the ancestor's row. A key that was absent after some
   * commit proves that it is another row. A delete and an insert in one transaction leave no such
   * trace, so then the row's rowid and text values decide.
   */
  static Identity identity(SharedRows.Version version, Optional<Trace> trace) {
    if (version.exists() && trace.equals(Optional.of(Trace.ABSENT))) {
      return Identity.OTHER_ROW;
    }
    SharedRows.Evidence evidence = version.evidence().orElse(null);
    if (evidence == null || evidence.rowidKept()) {
      return Identity.SAME_ROW;
    }
    if (evidence.uniqueTextKept()) {
      return evidence.textChanged() ? Identity.UNCERTAIN : Identity.SAME_ROW;
    }
    return evidence.textChanged() ? Identity.OTHER_ROW : Identity.UNCERTAIN;
  }

  /**
   * Whether the row has to be checked. If the sides may share commits, a row that is equal on both
   * is skipped, because it may come from a shared commit.
   */
  private boolean needsCheck(SharedRows.Row row) {
    return plan.covers(row.table())
        && (row.retired().exists() || row.current().exists())
        && (noSharedCommits || !row.alike());
  }

  private void check(List<SharedRows.Row> rows) throws IOException {
    if (rows.isEmpty()) {
      return;
    }
    for (Side side : Side.values()) {
      everyCommitSeen &= history.inspect(side, shared, rows.size());
    }
    Map<Long, Trace> retired = shared.traces(Side.RETIRED);
    Map<Long, Trace> current = shared.traces(Side.CURRENT);
    for (SharedRows.Row row : rows) {
      check(
          row,
          Optional.ofNullable(retired.get(row.id())),
          Optional.ofNullable(current.get(row.id())));
    }
  }

  private void check(SharedRows.Row row, Optional<Trace> retiredTrace, Optional<Trace> currentTrace)
      throws IOException {
    boolean reusedByRetired = markIfReused(Side.RETIRED, row, retiredTrace);
    boolean reusedByCurrent = markIfReused(Side.CURRENT, row, currentTrace);
    boolean changedBackByRetired = retiredTrace.isPresent() && !row.retired().changed();
    boolean changedBackByCurrent = currentTrace.isPresent() && !row.current().changed();
    boolean changedByCurrent = row.current().changed() || changedBackByCurrent;
    if (changedBackByRetired && (reusedByRetired || changedByCurrent)) {
      plan.addUpdate(shared.addChange(row));
    }
    if (reusedByRetired || reusedByCurrent || changedBackByCurrent) {
      Merger.Change change = shared.changeOf(row).orElse(null);
      if (change != null && reusedByRetired) {
        plan.markAsReplacement(change);
      }
      if (change != null && (reusedByCurrent || changedBackByCurrent)) {
        plan.markWrittenByCurrent(change, reusedByCurrent);
      }
    }
  }

  private boolean markIfReused(Side side, SharedRows.Row row, Optional<Trace> trace)
      throws IOException {
    Identity identity = identity(row.on(side), trace);
    if (identity == Identity.OTHER_ROW) {
      shared.markReused(side, row);
    } else if (identity == Identity.UNCERTAIN
        && row.on(side == Side.RETIRED ? Side.CURRENT : Side.RETIRED).referredTo()) {
      uncertainTables.add(row.table());
    }
    return identity == Identity.OTHER_ROW;
  }
}
