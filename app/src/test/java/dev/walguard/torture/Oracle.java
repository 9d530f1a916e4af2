package dev.walguard.torture;

import dev.walguard.torture.Contents.Key;
import dev.walguard.torture.History.Attempt;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says what a database should hold, by replaying SQL in plain SQLite where no fault can reach. */
final class Oracle {
  /**
   * One fact that a database should have.
   *
   * @param value empty if the key was deleted
   * @param writer the transaction that last changed it; empty if it is older than the incident
   */
  record Effect(Key key, Optional<String> value, Optional<Attempt> writer) {
    /** An empty database lacks every row, so a deletion counts only beside its receipt. */
    boolean isIn(Contents place) {
      return value.equals(Optional.ofNullable(place.facts().get(key)))
          && (value.isPresent() || place.hasReceipt(writer.orElseThrow().transaction().tag()));
    }

    boolean isInAny(List<Contents> places) {
      return places.stream().anyMatch(this::isIn);
    }

    @Override
    public String toString() {
      return key
          + value.map(text -> " = " + text.replace(".", "")).orElse(" deleted")
          + writer.map(attempt -> " by " + attempt.transaction().tag()).orElse("");
    }
  }

  private final Path start;
  private final Map<List<Attempt>, Map<Key, Effect>> replays = new HashMap<>();

  /** Takes a closed database as it was before the incident. */
  Oracle(Path start) {
    this.start = start;
  }

  /** Writes the database with which a story begins. */
  static void createInitial(Story story, Path file) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate("PRAGMA page_size = " + story.pageSize() + "; BEGIN");
      statement.executeUpdate(String.join(";", Workload.SCHEMA));
      for (Transaction transaction : story.initialRows()) {
        statement.executeUpdate(String.join(";", transaction.statements()));
      }
      statement.executeUpdate("COMMIT; PRAGMA journal_mode = " + story.journalMode());
    }
  }

  Contents before() throws IOException {
    return Contents.ofCopy(start, start.getParent());
  }

  Map<Key, Effect> replay(List<Attempt> attempts) throws SQLException {
    if (!replays.containsKey(attempts)) {
      replays.put(attempts, replayInMemory(attempts));
    }
    return replays.get(attempts);
  }

  private Map<Key, Effect> replayInMemory(List<Attempt> attempts) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement statement = connection.createStatement()) {
      statement.executeUpdate("restore from '" + start + "'");
      statement.executeUpdate("PRAGMA foreign_keys = ON");
      Map<Key, Effect> effects = new HashMap<>();
      recordChanges(connection, effects, Optional.empty());
      for (Attempt attempt : attempts) {
        for (String sql : attempt.transaction().statements()) {
          try {
            statement.executeUpdate(sql);
          } catch (SQLException e) {
            // Two programs that no longer share a database can both drop one table, for example.
          }
        }
        recordChanges(connection, effects, Optional.of(attempt));
      }
      return effects;
    }
  }

  private static void recordChanges(
      Connection connection, Map<Key, Effect> effects, Optional<Attempt> writer)
      throws SQLException {
    Map<Key, String> facts = Contents.of(connection).facts();
    Set<Key> keys = new HashSet<>(effects.keySet());
    keys.addAll(facts.keySet());
    for (Key key : keys) {
      Optional<String> value = Optional.ofNullable(facts.get(key));
      if (!effects.containsKey(key) || !effects.get(key).value.equals(value)) {
        effects.put(key, new Effect(key, value, writer));
      }
    }
  }
}
