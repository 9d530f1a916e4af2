package dev.walguard.model;

import java.util.List;
import org.immutables.value.Value;

/**
 * The loss report of a repair: the rows and schema objects that the repair lost, or could not
 * verify. Everything that the report does not list was verified to be unchanged.
 *
 * <p>It has nothing to do with user accounts: the name means "an account of the rows". Start with
 * {@link #lossless}, and see {@link #tables} for the details.
 */
@Value.Immutable
public interface Account {
  /**
   * The number of rows in the repaired database, not counting side tables and full-text indexes.
   */
  long rowsBack();

  /** One report for each table that the damage reached. */
  List<TableAccount> tables();

  /** The schema objects that cannot be kept, each with its SQL if that is known. */
  List<String> lostObjects();

  /** The header fields whose values could not be recovered, and were set to their defaults. */
  List<String> unknownHeaderFields();

  /** The foreign keys that now point to missing rows. */
  List<DanglingKeys> danglingKeys();

  /** One sentence for each other thing that the repair could not verify. */
  List<String> doubts();

  /**
   * Whether nothing was lost or left in doubt, so that the result can be installed without {@link
   * RepairOptions#acceptLoss}.
   */
  default boolean lossless() {
    return tables().stream().allMatch(TableAccount::whole)
        && lostObjects().isEmpty()
        && doubts().isEmpty();
  }

  /**
   * The number of rows in {@code table} whose foreign key refers to a row that {@code parent}
   * lacks.
   */
  record DanglingKeys(String table, String parent, long rows) {}
}
