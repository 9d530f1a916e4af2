package dev.walguard.sqlite.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlEffectTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "/* insert */ SELECT 'insert', \"update\", [delete], replace(a, b, c) -- delete|READ",
        "WITH x AS (SELECT 1) REPLACE INTO t SELECT * FROM x|WRITE",
        "SELECT optimize(f) FROM f|WRITE",
        "SELECT 1; DELETE FROM t|READ",
        ";; delete from t|WRITE",
        "SOMETHING NEW|WRITE",
        "EXPLAIN DELETE FROM t|READ",
        "PRAGMA user_version|READ",
        "PRAGMA \"main\".[user_version](3)|MAINTAIN",
        "PRAGMA foreign_keys = ON|READ",
        "PRAGMA journal_mode|READ",
        "PRAGMA journal_mode = 'Wal'|ENTER_WAL",
        "PRAGMA journal_mode == delete|LEAVE_WAL",
        "VACUUM main INTO 'x'|EXPORT",
        "ROLLBACK TRANSACTION TO s|NONE",
        "END|COMMIT"
      })
  void aStatementsEffectIsReadFromItsWordsAndNotItsData(String sql, SqlEffect expected) {
    assertThat(SqlEffect.of(sql)).isEqualTo(expected);
  }

  @Test
  void aScriptIsCutOnlyBetweenStatements() {
    String trigger =
        "CREATE TEMP TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN ';' END; SELECT 2; END;";
    assertThat(SqlScript.split("SELECT 'a;''b' /* ; */; ;" + trigger + " END -- ;"))
        .containsExactly("SELECT 'a;''b' /* ; */;", trigger, "END -- ;");
  }
}
