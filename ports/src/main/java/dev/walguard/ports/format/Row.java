package dev.walguard.ports.format;

import java.io.IOException;
import java.util.List;

/** A record, with its rowid if its tree has them. */
public interface Row {
  long rowid();

  /** The record's length in bytes. */
  long size();

  /** Passes the record's bytes to the sink in order, without holding all of them in memory. */
  void writeTo(Sink sink) throws IOException;

  /** The values, as far as they can be read within {@code mostBytes} of the record. */
  List<SqlValue> values(int maxBytes) throws IOException;

  /** Receives a record's bytes, piece by piece. */
  interface Sink {
    void accept(byte[] bytes, int offset, int length) throws IOException;
  }
}
