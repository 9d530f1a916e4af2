package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Row;
import java.io.IOException;
import java.util.zip.CRC32C;

/**
 * A fingerprint of a table's rows, used to verify that a repair step kept them. Equal digests mean
 * the same rows, in any order.
 *
 * @param rows the number of rows
 * @param sum the sum of a hash of each row's rowid and record bytes
 */
public record RowDigest(long rows, long sum) {
  static final RowDigest EMPTY = new RowDigest(0, 0);

  static long hash(Row row) throws IOException {
    CRC32C sum = new CRC32C();
    row.writeTo(sum::update);
    return hash(row.rowid(), row.size(), sum.getValue());
  }

  static long hash(long rowid, long size, long checksum) {
    return mix(mix(rowid) + (size << Integer.SIZE) + checksum);
  }

  /** Spreads every bit of the input over the whole result. */
  static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * 0x9e3779b97f4a7c15L + 1;
    mixed = (mixed ^ (mixed >>> 29)) * 0xd6e8feb86659fd93L;
    return mixed ^ (mixed >>> 32);
  }

  RowDigest plus(Row row) throws IOException {
    return new RowDigest(rows + 1, sum + hash(row));
  }

  RowDigest minus(Row row) throws IOException {
    return new RowDigest(rows - 1, sum - hash(row));
  }
}
