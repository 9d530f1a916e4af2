package dev.walguard.support;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** Ways to damage a database that nobody has open. */
public final class Damage {
  private Damage() {}

  public static int pageSize(Path file) throws IOException {
    int size = ByteBuffer.wrap(read(file, 16, 2)).getChar();
    return size == 1 ? 65536 : size;
  }

  /** An object's pages of one type (leaf, internal or overflow), in the order of their keys. */
  public static List<Integer> pages(Path file, String object, String type) throws SQLException {
    String sql = "SELECT pageno FROM dbstat WHERE name = '%s' AND pagetype = '%s' ORDER BY path";
    return Rig.query(file, sql.formatted(object.replace("'", "''"), type)).stream()
        .map(Integer::valueOf)
        .toList();
  }

  public static long offset(Path file, int page) throws IOException {
    return (page - 1L) * pageSize(file);
  }

  public static byte[] page(Path file, int page) throws IOException {
    return read(file, offset(file, page), pageSize(file));
  }

  public static void zero(Path file, int page) throws IOException {
    write(file, offset(file, page), new byte[pageSize(file)]);
  }

  public static byte[] read(Path file, long offset, int length) throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "r")) {
      byte[] bytes = new byte[length];
      open.seek(offset);
      open.readFully(bytes);
      return bytes;
    }
  }

  public static void write(Path file, long offset, byte[] bytes) throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      open.seek(offset);
      open.write(bytes);
    }
  }

  public static void writeInt(Path file, long offset, int value) throws IOException {
    write(file, offset, ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
  }

  /** A FROM clause whose column {@code i} counts from 1. */
  public static String series(int count) {
    return " FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < "
        + count
        + ") SELECT i FROM n)";
  }
}
