package dev.walguard.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RevertOptions;
import dev.walguard.model.RevertReport;
import dev.walguard.model.TableDiff;
import dev.walguard.support.Damage;
import dev.walguard.support.Dump;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Reverts random commits of random workloads, and compares the result with a replay that leaves the
 * commit out.
 */
class RevertPropertyTest extends HistoryFixture {
  private static final int WORKLOADS = Integer.getInteger("revert.workloads", 4);
  private static final int COMMITS = 30;
  private static final String SCHEMA =
      """
      CREATE TABLE parents(id INTEGER PRIMARY KEY, code TEXT UNIQUE, body);
      CREATE TABLE children(id INTEGER PRIMARY KEY, parent INT NOT NULL REFERENCES parents ON DELETE CASCADE, body);
      CREATE TABLE named(name TEXT PRIMARY KEY COLLATE NOCASE, body);
      CREATE TABLE keyed(a, b, body, PRIMARY KEY (a, b)) WITHOUT ROWID;
      CREATE TABLE keyless(tag, body);
      CREATE TABLE removed(code PRIMARY KEY);
      CREATE TRIGGER removal AFTER DELETE ON parents BEGIN INSERT INTO removed VALUES (old.code); END;
      INSERT INTO parents SELECT i, 'p' || i, printf('%.*c', i * 7, 'p') SERIES;
      INSERT INTO children SELECT i, i, printf('%.*c', 60, 'c') SERIES;
      INSERT INTO named SELECT 'n' || i, printf('%.*c', 60, 'n') SERIES;
      INSERT INTO keyed SELECT i, i % 3, printf('%.*c', i * 3, 'k') SERIES;
      INSERT INTO keyless SELECT i, printf('%.*c', 60, 'l') SERIES;
      """
          .replace("SERIES", Damage.series(300));

  static IntStream seeds() {
    return IntStream.range(0, WORKLOADS);
  }

  /**
   * Each commit is replayed as the row changes that it made, which plain SQL finds by comparing
   * dumps. Replaying its statements instead would let later ones see, and change, the rows that
   * came back.
   */
  @ParameterizedTest
  @MethodSource("seeds")
  void whereverItExitsZeroOnlyThatCommitsRowsAreBack(int seed) throws Exception {
    Random random = new Random(seed);
    Rig.script(
        rig.db,
        "PRAGMA page_size = 1024; PRAGMA auto_vacuum = "
            + seed % 2
            + "; PRAGMA journal_mode = WAL;"
            + SCHEMA);
    List<List<String>> states = new ArrayList<>();
    try (Connection connection = recording("&foreign_keys=true&synchronous=OFF")) {
      states.add(Dump.of(connection));
      for (int commit = 0; commit < COMMITS; commit++) {
        Rig.run(
            connection,
            "BEGIN; INSERT INTO named VALUES ('commit %d', 0); %s; %s; COMMIT"
                .formatted(
                    commit, statement(random, 2 * commit), statement(random, 2 * commit + 1)));
        states.add(Dump.of(connection));
      }
    }
    byte[] latest = Files.readAllBytes(rig.db);
    int reverted = 0;
    for (int round = 0; round < 10; round++) {
      int commit = 1 + random.nextInt(COMMITS);
      Files.write(rig.db, latest);
      Multiset<String> added = HashMultiset.create(states.get(commit));
      Multiset<String> removed = HashMultiset.create(states.get(commit - 1));
      Multisets.removeOccurrences(added, states.get(commit - 1));
      Multisets.removeOccurrences(removed, states.get(commit));
      DiffOptions changes = DiffOptions.builder().commit(commit + 1).build();
      List<TableDiff> diff =
          rig.walGuard().diff(rig.db, changes, RepairOptions.defaults()).tables();
      assertThat(diff.stream().mapToLong(table -> table.inserted() + table.updated()).sum())
          .isEqualTo(added.size());
      assertThat(diff.stream().mapToLong(table -> table.deleted() + table.updated()).sum())
          .isEqualTo(removed.size());

      RevertReport report = rig.walGuard().revert(rig.db, RevertOptions.builder(changes).build());

      Multiset<String> expected = HashMultiset.create(states.get(COMMITS));
      if (report.outcome() == RevertReport.Outcome.REVERTED) {
        reverted++;
        Multisets.removeOccurrences(expected, added);
        expected.addAll(removed);
      } else {
        assertThat(report.conflicts()).isNotEmpty();
      }
      assertThat(Multisets.difference(expected, HashMultiset.create(Dump.of(rig.db))))
          .as("missing after commit " + commit)
          .isEmpty();
      assertThat(Dump.of(rig.db)).hasSize(expected.size());
      assertThat(
              Rig.query(
                  rig.db,
                  "SELECT * FROM pragma_integrity_check UNION ALL SELECT \"table\" FROM pragma_foreign_key_check"))
          .containsExactly("ok");
    }
    assertThat(reverted).isPositive();
    System.out.println("reverted " + reverted + " of 10");
  }

  private static String statement(Random random, int serial) {
    int low = 1 + random.nextInt(300);
    String range = " BETWEEN %d AND %d".formatted(low, low + (random.nextInt(5) == 0 ? 30 : 2));
    String body =
        "printf('%%.*c', %d, 'x') || %d"
            .formatted(List.of(1, 40, 3000).get(random.nextInt(3)), serial);
    String sameLength = "substr(body, 1, length(body) - 3) || '%03d'".formatted(serial);
    List<String> choices =
        List.of(
            "DELETE FROM parents WHERE id" + range,
            "UPDATE parents SET body = " + body + " WHERE id" + range,
            "UPDATE parents SET body = " + sameLength + " WHERE id" + range,
            "INSERT INTO parents(code, body) VALUES ('new%d', %s)".formatted(serial, body),
            "INSERT INTO children(parent, body) SELECT id, "
                + body
                + " FROM parents WHERE id"
                + range,
            "DELETE FROM children WHERE id" + range,
            "REPLACE INTO named VALUES ('N%d', %s)".formatted(low, body),
            "UPDATE keyed SET body = " + sameLength + " WHERE a" + range,
            "UPDATE keyed SET b = b + 10 WHERE a" + range,
            "DELETE FROM keyless WHERE tag" + range,
            "INSERT INTO keyless VALUES (%d, %s)".formatted(low, body));
    return choices.get(random.nextInt(choices.size()));
  }
}
