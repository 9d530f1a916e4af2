package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Runs SQLite's own integrity checks on a database, and reports what they say. */
public interface IntegrityChecker {
  /**
   * Runs {@code integrity_check}. If an error stops the check, it continues table by table. It only
   * reads.
   */
  Inspection inspect(Path database, Reading reading, Progress progress) throws IOException;

  /** Reads the schema and both ends of every table, in time that does not grow with the rows. */
  Inspection probe(Path database, Reading reading) throws IOException;

  /**
   * Compares each full-text index with its content. SQLite needs a writable file for that, so this
   * takes a copy.
   */
  Inspection inspectFullText(Path copy, List<SchemaReader.VirtualTable> tables, Progress progress)
      throws IOException;

  /** The version of the SQLite that checks, as a header stores it: 3040001 for 3.40.1. */
  int version() throws IOException;

  /**
   * The rowids of a full-text table's documents that have an indexed value which passes the test.
   */
  Set<Long> documentsWith(
      Path copy, SchemaReader.VirtualTable table, Predicate<SqlValue> test, Progress progress)
      throws IOException;

  /**
   * Returns the rowids of the documents whose tokens differ between the full-text indexes of two
   * files. The result is empty if the two do not index the same documents, or if the index in
   * {@code copy} contradicts itself.
   */
  Optional<Set<Long>> differingDocuments(
      Path copy, Path rebuilt, SchemaReader.VirtualTable table, Progress progress)
      throws IOException;

  /** The positions, from 1 and in key order, of the rows that a unique index has no entry for. */
  Set<Long> rowsMissingFromUniqueIndexes(Path copy, String table, Progress progress)
      throws IOException;

  /** The ways to read a database without creating any file beside it. */
  enum Reading {
    /**
     * With SQLite's usual locks. A WAL database must already have its {@code -wal} and {@code
     * -shm}.
     */
    SHARED,
    /** The main file alone, without locks. The result is void if the file changes meanwhile. */
    MAIN_FILE_ONLY,
    /** A file of walguard's own, which nothing can shrink and so may be mapped into memory. */
    COPY
  }

  /**
   * The result of a check.
   *
   * @param unchecked what SQLite could not check, and why
   */
  record Inspection(List<Complaint> complaints, List<String> unchecked, boolean hasVirtualTables) {
    /** Whether everything was checked, and nothing was found. */
    public boolean isClean() {
      return complaints.isEmpty() && unchecked.isEmpty();
    }
  }

  /**
   * SQLite's first complaint on one topic about one object. The object may be {@code table.column}.
   */
  record Complaint(Topic topic, String object, String text) {}

  /** What a complaint is about. */
  enum Topic {
    PAGES,
    INDEX,
    RULE,
    FULL_TEXT,
    RTREE,
    /** An index holds a computed number whose last digits this SQLite rounds differently. */
    ROUNDING
  }
}
