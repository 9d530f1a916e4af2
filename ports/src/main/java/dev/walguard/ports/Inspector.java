package dev.walguard.ports;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Has SQLite check a database. */
public interface Inspector {
  /** Runs {@code integrity_check}, carrying on past what stops it. It only reads. */
  Inspection inspect(Path database, Reading reading, Watch watch) throws IOException;

  /** Reads the schema and both ends of every table, in time that does not grow with the rows. */
  Inspection probe(Path database, Reading reading) throws IOException;

  /** Holds each full-text index against its content. That takes a file that may be written. */
  Inspection inspectFullText(Path copy, List<Catalog.VirtualTable> tables, Watch watch)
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
    /** Rows that break a rule, and full-text indexes, do not make writing dangerous. */
    public boolean structuralDamage() {
      return complaints.stream()
          .anyMatch(c -> c.topic() != Topic.RULE && c.topic() != Topic.FULL_TEXT);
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
    RTREE
  }
}
