package dev.walguard.sqlite.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.model.Progress;
import dev.walguard.sqlite.check.FileCheck;
import dev.walguard.sqlite.check.TreeRules;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the page checker proves by itself, and what it leaves to SQLite. */
class CheckerRulesTest {
  @TempDir Path folder;

  private byte[] create(String... scripts) throws Exception {
    return CheckerSamples.create(folder.resolve("sample.db"), scripts);
  }

  static List<String> provable() {
    return CheckerSamples.PROVABLE;
  }

  @ParameterizedTest
  @MethodSource("provable")
  void aHealthyDatabaseIsProvenWithoutSql(String script) throws Exception {
    byte[] file = create(script);
    SchemaRules rules = CheckerOracle.rulesOf(file);

    assertThat(rules.needingSql).isEmpty();
    assertThat(CheckerOracle.tablesInDoubt(file, rules)).contains(Set.of());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE t(a CHECK (a > 0))",
        "CREATE TABLE t(a, b AS (a + 1))",
        "CREATE TABLE t(a); CREATE INDEX i ON t(a) WHERE a > 0",
        "CREATE TABLE t(a); CREATE INDEX i ON t(-a)",
        "CREATE VIRTUAL TABLE t USING rtree(id, x, y)"
      })
  void onlyTheTableThatNeedsSqlIsLeftToSqlite(String script) throws Exception {
    byte[] file = create(script + "; CREATE TABLE other(a UNIQUE)");
    SchemaRules rules = CheckerOracle.rulesOf(file);

    assertThat(rules.needingSql).containsExactly("t");
    assertThat(CheckerOracle.tablesInDoubt(file, rules)).contains(Set.of());
  }

  /** The rows are written under one schema, whose text is then changed behind SQLite's back. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          CREATE TABLE t(a); INSERT INTO t VALUES (NULL) | t(a) | t(a NOT NULL)
          CREATE TABLE t(a); INSERT INTO t VALUES (1) | t(a) | t(a, b NOT NULL)
          CREATE TABLE t(a); INSERT INTO t VALUES (1) | t(a) | t(a TEXT)
          CREATE TABLE t(a); INSERT INTO t VALUES (' 1e+3 ') | t(a) | t(a INT)
          CREATE TABLE t(a); INSERT INTO t VALUES (1.5) | t(a) | t(a INT) STRICT
          CREATE TABLE t(a); INSERT INTO t VALUES ('x') | t(a) | t(a REAL) STRICT
          CREATE TABLE t(a); INSERT INTO t VALUES ('x') | t(a) | t(a BLOB) STRICT
          CREATE TABLE t(a); INSERT INTO t VALUES (x'00') | t(a) | t(a TEXT) STRICT
          CREATE TABLE t(a); INSERT INTO t VALUES (1) | t(a) | t(a INT, b INT DEFAULT 'x') STRICT
          CREATE TABLE t(a); CREATE INDEX i ON t(a); INSERT INTO t VALUES (1), (1.0) | INDEX | UNIQUE INDEX
          CREATE TABLE t(a); CREATE INDEX i ON t(a COLLATE NOCASE); INSERT INTO t VALUES ('a'), ('A') | INDEX | UNIQUE INDEX
          CREATE TABLE t(a); CREATE INDEX i ON t(a COLLATE RTRIM); INSERT INTO t VALUES ('a'), ('a ') | INDEX | UNIQUE INDEX
          CREATE TABLE t(a); CREATE INDEX i ON t(a ASC); INSERT INTO t VALUES (1), (2), (3) | ASC | DESC
          CREATE TABLE t(a); CREATE INDEX i ON t(a ASC); INSERT INTO t VALUES ('B'), ('C'), ('a') | ASC | COLLATE NOCASE
          CREATE TABLE t(a, b); CREATE INDEX i ON t(a); INSERT INTO t VALUES (1, 2), (2, 1) | ON t(a) | ON t(b)
          CREATE TABLE t(a); CREATE INDEX i ON t(a) WHERE a > 1; INSERT INTO t VALUES (1), (2) | WHERE a > 1 | ""
          CREATE TABLE t(a); INSERT INTO t VALUES (1); ALTER TABLE t ADD b DEFAULT 1; CREATE INDEX i ON t(b) | DEFAULT 1 | DEFAULT 2
          CREATE TABLE t(a, PRIMARY KEY (a ASC)) WITHOUT ROWID; INSERT INTO t VALUES (1), (2) | ASC | DESC
          """)
  void aTableThatBreaksARuleIsHandedToSqliteWhichRejectsIt(
      String script, String old, String changed) throws Exception {
    byte[] file =
        create(
            script,
            "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, '%s', '%s')"
                .formatted(old, changed.replace("'", "''")));

    assertThat(CheckerOracle.judge(file)).isEqualTo(CheckerOracle.Verdict.TABLE_REJECTED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INT DEFAULT '5'",
        "REAL DEFAULT '5'",
        "DATE NOT NULL DEFAULT ' 1.0'",
        "TEXT DEFAULT 5",
        "INT DEFAULT true"
      })
  void theDefaultOfAnAddedColumnIsConvertedAsSqliteDoes(String column) throws Exception {
    byte[] file =
        create("CREATE TABLE t(a); INSERT INTO t VALUES (1); ALTER TABLE t ADD b " + column);

    assertThat(CheckerOracle.judge(file)).isEqualTo(CheckerOracle.Verdict.PASSED);
  }

  @Test
  void aFileThatNeedsTooMuchMemoryOrHasAnotherSchemaIsLeftToSqlite() throws Exception {
    byte[] file = create(CheckerSamples.PROVABLE.get(3));
    List<TreeRules> trees = CheckerOracle.rulesOf(file).trees;
    int cookie = ByteBuffer.wrap(file).getInt(40);

    assertThat(run(file, cookie, trees, 1 << 20, Progress.NONE)).isPresent();
    assertThat(run(file, cookie + 1, trees, 1 << 20, Progress.NONE)).isEmpty();
    assertThat(run(file, cookie, trees, 100, Progress.NONE)).isEmpty();
    // This is enough for the map of the pages, but not for the keys between the leaves.
    assertThat(run(file, cookie, trees, file.length / 512 * 32, Progress.NONE)).isEmpty();
  }

  @Test
  void progressIsReportedAndTheCheckCanBeCancelled() throws Exception {
    byte[] file = create("CREATE TABLE t(a);" + CheckerSamples.rows(500, "t", "zeroblob(1000)"));
    List<TreeRules> trees = CheckerOracle.rulesOf(file).trees;
    List<Long> steps = new ArrayList<>();
    Progress cancelling =
        new Progress() {
          @Override
          public void update(String stage, long done, long total) {
            steps.add(100 * done / total);
          }

          @Override
          public boolean cancelled() {
            return steps.stream().anyMatch(percent -> percent > 40);
          }
        };

    assertThatThrownBy(() -> run(file, 1, trees, 1 << 20, cancelling))
        .isInstanceOf(InterruptedIOException.class);
    assertThat(steps).isSorted().allMatch(percent -> percent < 90);
  }

  private static Optional<Set<String>> run(
      byte[] file, int cookie, List<TreeRules> trees, long maxBytes, Progress progress)
      throws IOException {
    return new FileCheck(CheckerOracle.SAME_THREAD, 1, maxBytes)
        .run(new ArrayBytes(file), cookie, trees, progress);
  }
}
