package dev.walguard.ports.history;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.time.Instant;

/** Reads and encodes the objects of a history. It trusts nothing that it reads. */
public interface HistoryFormat {
  /** Thrown for an object that can be read, but is not what walguard wrote. */
  final class Damaged extends IOException {
    private static final long serialVersionUID = 1;

    public Damaged(String message) {
      super(message);
    }
  }

  /**
   * Says which database a history is of.
   *
   * @param mode the permissions of the database's file
   */
  record Descriptor(String id, String host, String path, int mode, Instant created) {}

  Bytes encode(Descriptor descriptor);

  Descriptor descriptor(HistoryStore store, String key) throws IOException;

  /** Reads a segment's index, without its pages. */
  SegmentIndex index(HistoryStore store, HistoryStore.Entry segment) throws IOException;

  /** Opens a segment to read its pages. */
  SegmentReader open(HistoryStore store, HistoryStore.Entry segment) throws IOException;

  /** Reads the pages of a segment in the order in which they were written. */
  interface SegmentReader extends AutoCloseable {
    SegmentIndex index();

    /**
     * Moves to the next page, and returns its number. Call {@link #decode} before the next call.
     */
    int nextPage() throws IOException;

    /** The hash that the current page must have. */
    Hash hash();

    /** Whether the current page is stored as the difference from its previous content. */
    boolean isDelta();

    /** Decodes the current page. {@code previous} is read only if it is a delta. */
    void decode(byte[] previous, byte[] into) throws IOException;

    /** Reads the rest of the segment, and throws unless all of it matches its checksum. */
    void verify() throws IOException;

    @Override
    void close() throws IOException;
  }
}
