package dev.walguard.ports.format;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Reads and writes database files that SQLite does not have open. */
public interface PageFiles {
  PageFile open(Path file) throws IOException;

  /**
   * Reads any bytes as a database's pages, such as a main file with a WAL laid over it. The bytes
   * must not change while the pages are in use, and remain the caller's to close.
   */
  Pages pages(Bytes content, Geometry geometry) throws IOException;

  /**
   * Fills an empty file with new b-trees. Their roots come first, in the order of their numbers.
   */
  NewPageFile create(Path file, Geometry geometry, int trees) throws IOException;

  /**
   * The same behind the end of a file without a pointer map, whose leaves stay where they are. Its
   * old pages but the first can be read until {@link NewImage#finish} frees those that are no such
   * leaf.
   */
  NewPageFile extend(Path file, Geometry geometry, int trees) throws IOException;

  /** A file shorter than a header reads as if zeros followed. */
  FileHeader header(Bytes file) throws IOException;

  /**
   * Writes the magic string and fixed bytes, whatever the header says of them. A first page whose
   * checksum was right keeps a right one.
   */
  void writeHeader(Path file, FileHeader header) throws IOException;

  /** A copy of the page that ends in the 8 bytes which SQLite's checksum VFS expects. */
  byte[] withChecksum(byte[] page);

  /** Gives every page of a file that checksum. */
  void writeChecksums(Path file, int pageSize, Progress progress) throws IOException;

  Row row(long rowid, List<SqlValue> values);

  /** A file of walguard's own, open for reading. */
  interface PageFile extends Bytes, AutoCloseable {
    Pages pages(Geometry geometry) throws IOException;

    @Override
    void close();
  }

  /** A file being written, one tree after another. */
  interface NewPageFile extends AutoCloseable {
    /** The root page of the tree with this number, counted from zero. */
    int root(int tree);

    /** The schema's root is page 1. */
    NewTree tree(int root, boolean rowids);

    /** Writes the header, with the page count, freelist and largest root made true. */
    void finish(FileHeader header) throws IOException;

    @Override
    void close() throws IOException;
  }

  /** A tree being written, in key order. */
  interface NewTree {
    void append(Row row) throws IOException;

    /**
     * Takes a leaf without overflow chains as it is, from a file of the same geometry. In an index
     * it must stand between calls of {@link #divide}, or at an end.
     */
    void appendLeaf(Pages source, int page, long lastRowid) throws IOException;

    /**
     * Appends an index entry so that it ends the current leaf. Entries must come before and after.
     */
    void divide(Row entry) throws IOException;

    void finish() throws IOException;
  }
}
