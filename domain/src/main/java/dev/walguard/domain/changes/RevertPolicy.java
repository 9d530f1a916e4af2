package dev.walguard.domain.changes;

import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowComparer;

/** Decides which changes a revert takes back, which it need not, and which are conflicts. */
public final class RevertPolicy {
  /** The start of each reason that is stored with a row which the revert did not delete. */
  public static final String WOULD_DELETE = "the revert would delete this row";

  static final RowComparer.Reasons SQLITE_REASONS =
      new RowComparer.Reasons(
          "this row's earlier values would break a UNIQUE or other constraint",
          "this row refers to a row that is missing or cannot be brought back",
          WOULD_DELETE + ", but other rows refer to it",
          "the revert would change a value of this row that other rows refer to");

  /** What to do with some changes. */
  sealed interface Verdict {}

  record Apply() implements Verdict {}

  /** The database is already as it would be. */
  record Skip() implements Verdict {}

  record Conflict(String reason) implements Verdict {}

  private RevertPolicy() {}

  /**
   * Judges one group of a table's changes.
   *
   * @param damage whether the change was damage to the file, which a later write may have replaced
   */
  static Verdict judge(RowComparer.Listing table, RowComparer.Group group, boolean damage) {
    Merger.Current current = group.current();
    return switch (group.kind()) {
      case INSERTED ->
          table.droppedColumns().isEmpty() || current == Merger.Current.AS_RETIRED
              ? ofDeletedRow(table.key(), current, damage)
              : new Conflict(
                  "this row would come back without the columns that its table has lost");
      case DELETED ->
          ofInsertedRow(
              current, /* mayBeUpdate= */ !damage && table.count(Merger.Kind.INSERTED) > 0);
      case UPDATED ->
          switch (current) {
            case AS_ANCESTOR -> new Apply();
            // Later changes may have led to equal values by chance, as a payment and a refund do.
            case AS_RETIRED ->
                damage
                    ? new Skip()
                    : new Conflict("this row has changed since, and has its earlier values again");
            case NOTHING -> damage ? new Skip() : new Conflict("this row has been deleted since");
            case OTHER -> new Conflict("this row has changed since");
          };
    };
  }

  private static Verdict ofDeletedRow(Merger.Key key, Merger.Current current, boolean damage) {
    if (current == Merger.Current.AS_RETIRED) {
      return key != Merger.Key.NONE || damage
          ? new Skip()
          : new Conflict(
              "the table has an equal row, and no key to tell whether that is the same one");
    }
    return current == Merger.Current.NOTHING || key == Merger.Key.NONE
        ? new Apply()
        : new Conflict("the database has another row with this key");
  }

  /** An update of a row's key, or of a row without a key, looks like a delete and an insert. */
  private static Verdict ofInsertedRow(Merger.Current current, boolean mayBeUpdate) {
    if (current == Merger.Current.NOTHING) {
      return mayBeUpdate
          ? new Conflict(WOULD_DELETE + ", but it has been deleted or changed since")
          : new Skip();
    }
    return current == Merger.Current.AS_ANCESTOR
        ? new Apply()
        : new Conflict(WOULD_DELETE + ", but it has changed since");
  }
}
