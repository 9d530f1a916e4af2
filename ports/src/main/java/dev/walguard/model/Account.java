package dev.walguard.model;

import java.util.List;
import org.immutables.value.Value;

/** What a repair loses or leaves in doubt. Whatever it does not list was verified unchanged. */
@Value.Immutable
public interface Account {
  /** The rows in all of the result's tables, side tables and full-text indexes apart. */
  long rowsBack();

  /** The tables that damage reached. */
  List<TableAccount> tables();

  /** The schema objects that cannot be kept, each with its SQL if that is known. */
  List<String> lostObjects();

  /** The header fields that could not be known, and got their defaults. */
  List<String> unknownHeaderFields();

  /** The foreign keys that now point to missing rows. */
  List<DanglingKeys> danglingKeys();

  /** Everything else that could not be made certain, in sentences. */
  List<String> doubts();

  /** Whether the result can be installed without consent. */
  default boolean lossless() {
    return tables().stream().allMatch(TableAccount::whole)
        && lostObjects().isEmpty()
        && doubts().isEmpty();
  }

  /** So many rows of a table refer to rows that its parent lacks. */
  record DanglingKeys(String table, String parent, long rows) {}
}
