package dev.walguard.sqlite.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.HistoryFormat;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;

/** Writes and reads the fields that segments and a recorder's state have in common. */
final class Fields {
  private static final int GAP = 1;
  private static final int IMAGE_ONLY = 2;
  private static final int DAMAGE = 4;
  private static final int MAX_TEXT_BYTES = 1 << 20;
  private static final int MAX_PAGES = 1 << 29;

  private Fields() {}

  /** Writes seven bits in each byte, the lowest first. */
  static void writeNumber(OutputStream out, long number) throws IOException {
    long rest = number;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      out.write((int) (rest & 0x7f) | 0x80);
    }
    out.write((int) rest);
  }

  static long readNumber(InputStream in, long max) throws IOException {
    long number = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      number |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        require(number >= 0 && number <= max, "a number is out of range");
        return number;
      }
    }
    throw new HistoryFormat.Damaged("a number does not end");
  }

  static int readInt(InputStream in, int max) throws IOException {
    return (int) readNumber(in, max);
  }

  static void writeText(OutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    writeNumber(out, bytes.length);
    out.write(bytes);
  }

  static String readText(DataInputStream in) throws IOException {
    byte[] bytes = new byte[readInt(in, MAX_TEXT_BYTES)];
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }

  static void writeHash(DataOutputStream out, Hash hash) throws IOException {
    out.writeLong(hash.high());
    out.writeLong(hash.low());
  }

  static Hash readHash(DataInputStream in) throws IOException {
    return new Hash(in.readLong(), in.readLong());
  }

  /** Writes all of a commit but its number and its tables. */
  static void writeCommit(DataOutputStream out, CommitRecord commit) throws IOException {
    writeNumber(
        out,
        (commit.gap() ? GAP : 0)
            | (commit.imageOnly() ? IMAGE_ONLY : 0)
            | (commit.origin().damage() ? DAMAGE : 0));
    writeNumber(out, commit.branch());
    writeNumber(out, commit.time().toEpochMilli());
    writeNumber(out, commit.pageSize());
    writeNumber(out, commit.pageCount());
    writeNumber(out, commit.entries());
    writeHash(out, commit.hash());
    out.writeLong(commit.origin().salts());
    writeNumber(out, commit.origin().frames());
    writeNumber(out, commit.origin().firstDamage());
  }

  static CommitRecord readCommit(DataInputStream in, long number, List<String> tables)
      throws IOException {
    int flags = readInt(in, GAP | IMAGE_ONLY | DAMAGE);
    return new CommitRecord(
        number,
        readInt(in, Integer.MAX_VALUE),
        Instant.ofEpochMilli(readNumber(in, 1L << 47)),
        (flags & GAP) != 0,
        (flags & IMAGE_ONLY) != 0,
        readInt(in, 1 << 16),
        readInt(in, MAX_PAGES),
        readInt(in, MAX_PAGES),
        readHash(in),
        tables,
        new CommitRecord.Origin(
            in.readLong(),
            readNumber(in, Long.MAX_VALUE),
            (flags & DAMAGE) != 0,
            readNumber(in, number)));
  }

  static void require(boolean holds, String otherwise) throws HistoryFormat.Damaged {
    if (!holds) {
      throw new HistoryFormat.Damaged(otherwise);
    }
  }
}
