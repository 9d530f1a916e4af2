package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** What became of one retired generation. */
@Value.Immutable
public interface RescuedGeneration {
  /** The things that can be done with one. Later releases may add more. */
  enum Action {
    /** Its WAL is the database's again. */
    REPLAYED,
    /** The database was missing, or not whole without it, and has been installed from it. */
    INSTALLED,
    /** Its inserts, updates and deletes were repeated. */
    MERGED,
    /** Those of its rows that the database lacked were restored. */
    MERGED_WITHOUT_ANCESTOR,
    /** It is saved as far as it goes, and its holder is still running. */
    HELD,
    /** It is merged only when asked for by name. */
    LEFT,
    /** It is gone. */
    DISCARDED,
    /** Its WAL was linked back under the running program, which carries on. */
    HEALED,
    /** Its program wrote it into the database as it stopped. */
    CHECKPOINTED
  }

  /** Starts an entry. */
  static ImmutableRescuedGeneration.Builder of(String name, long commits, Action action) {
    return ImmutableRescuedGeneration.builder().name(name).commits(commits).action(action);
  }

  /** The name to ask for it by. */
  String name();

  /** How many commits its WAL has. */
  long commits();

  /** What was done. */
  Action action();

  /** Where it is, if it goes on waiting. */
  Optional<Path> location();

  /** The tables that a merge touched. */
  List<TableMerge> tables();

  /** Schema differences, and all else that could not be made certain, in sentences. */
  List<String> doubts();

  /** Whether there is neither a conflict nor a doubt. */
  default boolean certain() {
    return doubts().isEmpty() && tables().stream().allMatch(table -> table.conflicts() == 0);
  }
}
