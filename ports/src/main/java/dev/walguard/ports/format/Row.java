package dev.walguard.ports.format;

import java.io.IOException;
import java.util.List;

/** A record, with its rowid if its tree has them. */
public interface Row {
  long rowid();

  /** The record's length in bytes. */
  long size();

  /** Hands over the record's bytes in order, without holding them all. */
  void writeTo(Sink sink) throws IOException;

  /** The values, as far as they can be read within {@code mostBytes} of the record. */
  List<SqlValue> values(int mostBytes) throws IOException;

  /** Takes bytes. */
  interface Sink {
    void accept(byte[] bytes, int offset, int length) throws IOException;
  }
}
