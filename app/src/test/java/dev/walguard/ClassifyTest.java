package dev.walguard;

import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.walguard.model.Cause;
import dev.walguard.model.Classification;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

class ClassifyTest {
  private static final Map<String, Cause> BY_PREFIX = new LinkedHashMap<>();

  static {
    BY_PREFIX.put("CORRUPT_VTAB", Cause.FTS_INDEX);
    BY_PREFIX.put("READONLY_DBMOVED", Cause.REPLACED);
    BY_PREFIX.put("ERROR_MISSING_COLLSEQ", Cause.MISSING_EXTENSION);
    BY_PREFIX.put("IOERR_NOMEM", Cause.UNKNOWN);
    BY_PREFIX.put("IOERR_SHMSIZE", Cause.DISK_FULL);
    BY_PREFIX.put("CORRUPT|NOTADB", Cause.CORRUPT);
    BY_PREFIX.put("BUSY|LOCKED|PROTOCOL", Cause.LOCKED);
    BY_PREFIX.put("READONLY|PERM", Cause.READ_ONLY);
    BY_PREFIX.put("IOERR|CANTOPEN|NOLFS", Cause.IO);
    BY_PREFIX.put("FULL", Cause.DISK_FULL);
    BY_PREFIX.put("CONSTRAINT|MISMATCH", Cause.CONSTRAINT);
  }

  @ParameterizedTest
  @EnumSource(SQLiteErrorCode.class)
  void everyResultCodeHasOneCauseAsAnExceptionAndAsText(SQLiteErrorCode code) {
    Cause expected =
        BY_PREFIX.entrySet().stream()
            .filter(rule -> code.name().matches("SQLITE_(" + rule.getKey() + ").*"))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(Cause.UNKNOWN);
    SQLiteException error = org.sqlite.core.DB.newSQLException(code.code, "detail");
    Classification found = WalGuard.classify(new IllegalStateException("wrapped", error));
    assertThat(found.cause()).isEqualTo(expected);
    assertThat(found.retryable()).isEqualTo(expected == Cause.LOCKED);
    assertThat(WalGuard.classify(error.getMessage())).isEqualTo(found);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SELECT json('{')|UNKNOWN",
        "SELECT 'a' < 'b' COLLATE klingon|MISSING_EXTENSION",
        "CREATE VIRTUAL TABLE f USING fts5(a, tokenize = klingon)|MISSING_EXTENSION",
        "CREATE TABLE t(a CONSTRAINT [database disk image is malformed] CHECK (a)); INSERT INTO t VALUES (0)|CONSTRAINT",
        "PRAGMA max_page_count = 2; CREATE TABLE t AS SELECT zeroblob(99999)|DISK_FULL",
        "SELECT * FROM [database is locked]|UNKNOWN"
      })
  void realErrorsAreClassifiedByTheirCodeBeforeTheirText(String sql, Cause expected)
      throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:")) {
      assertThat(
              WalGuard.classify(
                      catchThrowableOfType(SQLException.class, () -> run(connection, sql)))
                  .cause())
          .isEqualTo(expected);
    }
  }

  @Test
  void theTypeComesBeforeTheCode() {
    Throwable damage = org.sqlite.core.DB.newSQLException(11, "database disk image is malformed");
    assertThat(
            WalGuard.classify(
                    new RuntimeException(new WalGuardException(Cause.REPLACED, "text", damage)))
                .cause())
        .isEqualTo(Cause.REPLACED);
  }

  @Test
  void aChainThatLoopsEnds() {
    Exception first = new Exception("first");
    first.initCause(new Exception("second", first));
    assertThat(WalGuard.classify(first).cause()).isEqualTo(Cause.UNKNOWN);
  }
}
