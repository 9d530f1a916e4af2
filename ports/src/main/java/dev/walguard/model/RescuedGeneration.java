package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * What a rescue did with one retired generation: a WAL or main file that was deleted or replaced
 * while it was in use.
 */
@Value.Immutable
public interface RescuedGeneration {
  /** What a rescue can do with a generation. Later releases may add more. */
  enum Action {
    /** Its WAL was put back beside the main file, and is the database's WAL again. */
    REPLAYED,
    /**
     * The database was missing, or incomplete without this generation, and was installed from it.
     */
    INSTALLED,
    /** Its inserts, updates and deletes were applied to the database. */
    MERGED,
    /**
     * Its rows that the database lacked were restored. Its updates and deletes were not applied.
     */
    MERGED_WITHOUT_ANCESTOR,
    /** Its commits so far are saved, and the process that holds it is still running. */
    HELD,
    /**
     * It was left alone, and is merged only when it is named in {@link RescueOptions#generations}.
     */
    LEFT,
    /** It was deleted at the user's request. */
    DISCARDED,
    /** Its WAL was linked back to its path, and the running program continues to use it. */
    HEALED,
    /** The program that held it checkpointed it into the database while stopping. */
    CHECKPOINTED
  }

  /** Starts an entry. */
  static ImmutableRescuedGeneration.Builder of(String name, long commits, Action action) {
    return ImmutableRescuedGeneration.builder().name(name).commits(commits).action(action);
  }

  /** The name by which {@link RescueOptions#generations} selects it. */
  String name();

  /** How many commits its WAL has. */
  long commits();

  /** What was done. */
  Action action();

  /** Where the generation is stored, if it is still waiting to be rescued. */
  Optional<Path> location();

  /** The tables that a merge touched. */
  List<TableMerge> tables();

  /**
   * One sentence for each schema difference, and for each other thing that could not be verified.
   */
  List<String> doubts();

  /** Whether there is neither a conflict nor a doubt. */
  default boolean certain() {
    return doubts().isEmpty() && tables().stream().allMatch(table -> table.conflicts() == 0);
  }
}
