package dev.walguard.ports.format;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads and writes database files page by page, without SQLite. SQLite must not have the files
 * open.
 */
public interface PageFiles {
  PageFile open(Path file) throws IOException;

  /**
   * Reads any bytes as a database's pages, such as a main file with a WAL laid over it. The bytes
   * must not change while the pages are in use, and remain the caller's to close.
   */
  Pages pages(Bytes content, Geometry geometry) throws IOException;

  /**
   * Starts to fill an empty file with new b-trees. Their root pages come first in the file, in the
   * order of the trees' numbers.
   */
  NewPageFile create(Path file, Geometry geometry, int trees) throws IOException;

  /**
   * Starts to write new b-trees after the end of an existing file, which must not have a pointer
   * map. Leaves passed to {@link NewTree#appendLeaf} stay where they are. The old pages, except
   * page 1, can be read until {@link NewPageFile#finish} frees all of them but those leaves.
   */
  NewPageFile extend(Path file, Geometry geometry, int trees) throws IOException;

  /** Decodes the database header. A file shorter than a header reads as if zeros followed. */
  FileHeader header(Bytes file) throws IOException;

  /**
   * Overwrites the database header. The magic string and the fixed bytes get their proper values,
   * whatever {@code header} says. If page 1 had a valid checksum, it gets a valid one again.
   */
  void writeHeader(Path file, FileHeader header) throws IOException;

  /** A copy of the page that ends in the 8 bytes which SQLite's checksum VFS expects. */
  byte[] withChecksum(byte[] page);

  /** Gives every page of a file the checksum that SQLite's checksum VFS expects. */
  void writeChecksums(Path file, int pageSize, Progress progress) throws IOException;

  Row row(long rowid, List<SqlValue> values);

  /** One of walguard's private files, open for reading. */
  interface PageFile extends Bytes, AutoCloseable {
    Pages pages(Geometry geometry) throws IOException;

    @Override
    void close();
  }

  /** A database file that is being written, one b-tree after another. */
  interface NewPageFile extends AutoCloseable {
    /** The root page of the tree with this number, counted from zero. */
    int root(int tree);

    /** Starts the b-tree with this root page. The schema's root is page 1. */
    NewTree tree(int root, boolean rowids);

    /**
     * Completes the file, and writes the header with the actual page count, freelist and largest
     * root page.
     */
    void finish(FileHeader header) throws IOException;

    @Override
    void close() throws IOException;
  }

  /** A b-tree that is being written. Its rows must be appended in key order. */
  interface NewTree {
    void append(Row row) throws IOException;

    /**
     * Appends a whole leaf, unchanged, from a file of the same geometry. The leaf must have no
     * overflow chains. In an index, each side of the leaf must be a call of {@link #divide} or an
     * end of the tree.
     */
    void appendLeaf(Pages source, int page, long lastRowid) throws IOException;

    /**
     * Ends the current leaf of an index, and appends the entry that separates it from the next
     * leaf. Other entries must come before and after this one.
     */
    void divide(Row entry) throws IOException;

    void finish() throws IOException;
  }
}
