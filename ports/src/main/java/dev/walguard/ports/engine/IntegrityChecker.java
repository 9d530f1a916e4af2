package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Has SQLite check a database. */
public interface IntegrityChecker {
  /** Runs {@code integrity_check}, carrying on past what stops it. It only reads. */
  Inspection inspect(Path database, Reading reading, Progress progress) throws IOException;

  /** Reads the schema and both ends of every table, in time that does not grow with the rows. */
  Inspection probe(Path database, Reading reading) throws IOException;

  /** Holds each full-text index against its content. That takes a file that may be written. */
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
   * The rowids of the documents for which a full-text index has other tokens in one file than in
   * the other. Empty if the two do not index the same documents, or if the first contradicts
   * itself.
   */
  Optional<Set<Long>> differingDocuments(
      Path copy, Path rebuilt, SchemaReader.VirtualTable table, Progress progress)
      throws IOException;

  /** The positions, from 1 and in key order, of the rows that a unique index has no entry for. */
  Set<Long> rowsMissingFromUniqueIndexes(Path copy, String table, Progress progress)
      throws IOException;

  /** The ways to read without creating anything. */
  enum Reading {
    /** As any reader does. A WAL database must have its sidecars already. */
    SHARED,
    /** The main file alone, without locks. The result is void if the file changes meanwhile. */
    MAIN_FILE_ONLY,
    /** A file of walguard's own, which nothing can shrink and so may be mapped into memory. */
    COPY
  }

  /**
   * What SQLite said.
   *
   * @param unchecked what it could not check, and why
   */
  record Inspection(List<Complaint> complaints, List<String> unchecked, boolean hasVirtualTables) {
    /** Rows that break a rule, full-text indexes and rounding do not make writing dangerous. */
    public boolean structuralDamage() {
      return complaints.stream()
          .anyMatch(c -> !Set.of(Topic.RULE, Topic.FULL_TEXT, Topic.ROUNDING).contains(c.topic()));
    }
  }

  /**
   * The first thing that SQLite said on one topic about one object, which may be {@code
   * table.column}.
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
