package dev.walguard.domain.classify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Cause;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.ErrorFacts;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassifierTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "a live process holds a deleted state.db-wal or state.db-shm inode|DELETED_WAL",
        "pid 7 still holds a deleted /srv/my data/x.sqlite3-wal; database is locked|DELETED_WAL",
        "/srv/a.db-wal (deleted)|DELETED_WAL",
        "FATAL: state.db was replaced underneath the gateway|REPLACED",
        "worker 3: [replaced] /srv/a.db was overwritten|REPLACED",
        "sqlite3.DatabaseError: database disk image is malformed|CORRUPT",
        "file is encrypted or is not a database|CORRUPT",
        "malformed database schema (t) - table t already exists|CORRUPT",
        "SQLITE_CORRUPT: malformed database schema (t) - near \"\"FUTURE\"\": syntax error|UNKNOWN",
        "OperationalError: malformed JSON|UNKNOWN",
        "UNIQUE constraint failed: corrupt.malformed|CONSTRAINT",
        "malformed database schema (i) - no such collation sequence: icu|MISSING_EXTENSION",
        "SQLITE_CORRUPT: no such tokenizer: jieba|MISSING_EXTENSION",
        "vtable constructor failed: search|FTS_INDEX",
        "[SQLITE_BUSY] vtable constructor failed: search|LOCKED",
        "fts5: corruption found reading blob 137438953473|FTS_INDEX",
        "database or disk is full|DISK_FULL",
        "SQLITE_IOERR_WRITE: No space left on device|DISK_FULL",
        "database table is locked|LOCKED",
        "[unknown] database disk image is malformed|CORRUPT",
        "deleted 3 sessions; checkpoint of state.db-wal failed: database is locked|LOCKED",
        "SQLITE_CORRUPT_VTAB: fts5: missing row 1 from content table foldertree|FTS_INDEX",
        "attempt to write a readonly database|READ_ONLY",
        "disk I/O error|IO",
        "no such table: users|UNKNOWN",
        "\"\"|UNKNOWN"
      })
  void textFromAnyDriverGetsItsCause(String text, Cause expected) {
    assertThat(Classifier.classify(text).cause()).isEqualTo(expected);
  }

  @Test
  void aShmThatCannotGrowIsAFullDisk() {
    assertThat(Classifier.classify("SQLITE_IOERR_SHMSIZE: disk I/O error").cause())
        .isEqualTo(Cause.DISK_FULL);
  }

  @ParameterizedTest
  @CsvSource({
    "1, '', UNKNOWN",
    "1, no such module: vec0, MISSING_EXTENSION",
    "1, database is locked, UNKNOWN",
    "3, '', READ_ONLY",
    "5, '', LOCKED",
    "517, '', LOCKED",
    "6, '', LOCKED",
    "15, '', LOCKED",
    "8, '', READ_ONLY",
    "1032, '', REPLACED",
    "10, '', IO",
    "778, quota exceeded, DISK_FULL",
    "3082, '', UNKNOWN",
    "11, '', CORRUPT",
    "11, malformed inverted index, FTS_INDEX",
    "267, '', FTS_INDEX",
    "267, undersize RTree blobs, CORRUPT",
    "257, '', MISSING_EXTENSION",
    "13, '', DISK_FULL",
    "14, '', IO",
    "22, '', IO",
    "2067, database is locked, CONSTRAINT",
    "20, '', CONSTRAINT",
    "26, '', CORRUPT",
    "21, '', UNKNOWN",
    "29, '', UNKNOWN",
    "100, '', UNKNOWN"
  })
  void aResultCodeDecidesAndTheTextOnlyWhereACodeHasTwoCauses(
      int code, String text, Cause expected) {
    assertThat(Classifier.ofSystemFailure(new EngineFailure(code, text, new IOException())))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "SQLITE_OPEN_READONLY gave SQLITE_FULL, DISK_FULL",
    "SQLITE_READONLY_DBMOVED, REPLACED",
    "SQLITE_ERROR_MISSING_COLLSEQ, MISSING_EXTENSION",
    "SQLITE_ERROR: database is locked, LOCKED",
    "[io] it failed, IO",
    "[io] database is locked, LOCKED",
    "[main] [fts_index] SQLITE_BUSY, FTS_INDEX"
  })
  void textMayNameItsCauseOrItsCode(String text, Cause expected) {
    assertThat(Classifier.classify(text).cause()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "CONSTRAINT, CONSTRAINT",
    "TIMEOUT, LOCKED",
    "DENIED, READ_ONLY",
    "IO, CORRUPT",
    "OTHER, CORRUPT"
  })
  void aTypeAnywhereInTheChainBeatsACodeAndACodeBeatsText(ErrorFacts.Type type, Cause expected) {
    List<ErrorFacts> chain =
        List.of(
            ErrorFacts.ofText("disk full"),
            new ErrorFacts(ErrorFacts.Type.OTHER, OptionalInt.of(11), ""),
            new ErrorFacts(type, OptionalInt.empty(), ""));

    assertThat(Classifier.classify(chain).cause()).isEqualTo(expected);
  }

  @Test
  void aFailureOfTheSystemIsIoUnlessItSaysMore() {
    assertThat(Classifier.ofSystemFailure(new IOException("Broken pipe"))).isEqualTo(Cause.IO);
    assertThat(Classifier.ofSystemFailure(new IOException("No space left on device")))
        .isEqualTo(Cause.DISK_FULL);
    assertThat(Classifier.ofSystemFailure(new AccessDeniedException("/a")))
        .isEqualTo(Cause.READ_ONLY);
  }

  @ParameterizedTest
  @CsvSource({
    "DELETED_WAL, walguard rescue on",
    "REPLACED, Close every connection",
    "CORRUPT, Stop writing",
    "FTS_INDEX, not the rows",
    "LOCKED, walguard holders on",
    "DISK_FULL, Do not delete the -wal",
    "READ_ONLY, may not be written",
    "IO, the system log",
    "CONSTRAINT, The database is fine",
    "MISSING_EXTENSION, load that extension",
    "UNKNOWN, Check the statement"
  })
  void eachCauseHasItsRemedyAndOnlyALockOrAWaitingHealPassesByItself(Cause cause, String advice) {
    assertThat(Classifier.of(cause, "").remedy()).contains(advice);
    assertThat(Classifier.of(cause, "").retryable()).isEqualTo(cause == Cause.LOCKED);
    assertThat(Classifier.of(cause, Classifier.RETRY_HINT).retryable())
        .isEqualTo(cause == Cause.LOCKED || cause == Cause.DELETED_WAL);
  }

  @Test
  void theMostSevereLineOfALogDecides() {
    assertThat(Classifier.classify("database is locked\nSQLITE_CORRUPT\nSQLITE_BUSY").cause())
        .isEqualTo(Cause.CORRUPT);
    assertThat(Classifier.classify("SQLITE_BUSY\nSQLITE_FULL").cause()).isEqualTo(Cause.DISK_FULL);
  }

  @Test
  void theLastOfEquallySevereLinesSaysWhetherARetryCanSucceed() {
    String waiting = "[deleted_wal] " + Classifier.RETRY_HINT;

    assertThat(Classifier.classify("[deleted_wal] halted\n" + waiting).retryable()).isTrue();
    assertThat(Classifier.classify(waiting + "\n[deleted_wal] halted").retryable()).isFalse();
  }
}
