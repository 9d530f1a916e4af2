package dev.walguard.domain.classify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Cause;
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
}
