package dev.walguard.sqlite.check;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Compares indexes with their tables without any lookup. Each row adds the hash of the entry that
 * an index should have for it, and each entry of the index subtracts its own hash. The 128-bit sums
 * of all threads add up to zero only if the index has exactly those entries, in whatever order they
 * were met. An instance is for one thread.
 */
final class IndexSums {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** The kinds of value, in two bits each. NULL is zero. */
  private static final long INTEGER = 1;

  private static final long REAL = 2;
  private static final long TEXT_OR_BLOB = 3;
  private static final int KINDS_PER_WORD = 32;

  private final SipHash hash;

  /** Two halves for each b-tree, by its number. */
  private final long[] sums;

  private long[] words = new long[64];

  IndexSums(long key0, long key1, int trees) {
    this.hash = new SipHash(key0, key1);
    this.sums = new long[2 * trees];
  }

  /**
   * Adds or subtracts the hash of one entry. Numbers that SQLite finds equal have the same hash,
   * however they are stored. The record's buffer must go on for eight bytes after each value.
   *
   * @param sources the record's fields that make up the entry; one that the record lacks is NULL
   * @param sign 1 for a row of the table, and -1 for an entry of the index
   */
  void add(int index, RecordView record, long rowid, int[] sources, int sign) throws Doubt {
    int count = (sources.length + KINDS_PER_WORD - 1) / KINDS_PER_WORD;
    reserve(count + sources.length);
    long kinds = 0;
    for (int i = 0; i < sources.length; i++) {
      int field = sources[i];
      int type =
          field == TreeRules.ROWID || field >= record.count ? RecordView.NULL : record.types[field];
      kinds <<= 2;
      if (field == TreeRules.ROWID) {
        kinds |= INTEGER;
        words[count++] = rowid;
      } else if (type >= RecordView.FIRST_VARIABLE) {
        kinds |= TEXT_OR_BLOB;
        count = appendBytes(count, record, field, sources.length);
      } else if (type == RecordView.REAL) {
        double real = record.real(field);
        boolean whole = KeyOrder.isWhole(real);
        kinds |= whole ? INTEGER : REAL;
        words[count++] = whole ? (long) real : Double.doubleToRawLongBits(real);
      } else if (type != RecordView.NULL) {
        kinds |= INTEGER;
        words[count++] = record.integer(field);
      }
      words[i / KINDS_PER_WORD] = kinds;
    }
    hash.hash(words, count);
    sums[2 * index] += sign * hash.low;
    sums[2 * index + 1] += sign * hash.high;
  }

  /** Appends the serial type, which holds the length, and then the bytes. Returns the new count. */
  private int appendBytes(int first, RecordView record, int field, int otherFields) {
    int at = record.offsets[field];
    int end = record.offsets[field + 1];
    reserve(first + (end - at) / Long.BYTES + 2 + otherFields);
    long[] into = words;
    byte[] bytes = record.bytes;
    int count = first;
    into[count++] = record.types[field];
    for (; at < end; at += Long.BYTES) {
      long word = (long) WORDS.get(bytes, at);
      into[count++] = end - at >= Long.BYTES ? word : word & ((1L << (8 * (end - at))) - 1);
    }
    return count;
  }

  private void reserve(int count) {
    if (count >= words.length) {
      words = Arrays.copyOf(words, count + 64);
    }
  }

  void addAll(IndexSums other) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += other.sums[i];
    }
  }

  boolean isBalanced(int index) {
    return sums[2 * index] == 0 && sums[2 * index + 1] == 0;
  }
}
