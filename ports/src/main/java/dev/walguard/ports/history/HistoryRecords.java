package dev.walguard.ports.history;

import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps what belongs to a database's history in its side folder. */
public interface HistoryRecords {
  /**
   * Says where a database's history is.
   *
   * @param database the path that the database had when this was written
   */
  record Link(String destination, String id, Path database) {}

  /**
   * Where a recorder stands.
   *
   * @param head the last recorded commit
   * @param position where that commit ends in the WAL
   * @param checkpointedMain the main file, if it was known to have exactly the content of {@code
   *     head}
   * @param installation changes whenever a repair, restore or merge has replaced the content
   */
  record State(
      CommitRecord head,
      WalCommits.Position position,
      Optional<FileStamp> checkpointedMain,
      String installation,
      ImageAge imageAge,
      List<SchemaRow> schema,
      PageTable pages) {}

  /**
   * Describes the last full image, and what has been recorded since.
   *
   * @param commit the image's commit; zero if a new image is needed
   */
  record ImageAge(long commit, Instant time, long imageBytes, long bytesSince, long segmentsSince) {
    public static final ImageAge NONE = new ImageAge(0, Instant.EPOCH, 0, 0, 0);
  }

  /** The name of this machine. */
  String hostName();

  /** Empty if there is none that can be read. */
  Optional<Link> link(DatabaseFiles database);

  void setLink(DatabaseFiles database, Ownership ownership, Link link) throws IOException;

  /** Returns the local files of one history. This creates nothing. */
  Local open(DatabaseFiles database, Ownership ownership, String id);

  /** The local files of one history. Only the holder of the recorder's lock may change them. */
  interface Local {
    /**
     * The objects that have not reached the history's store yet, under the keys that they will have
     * there.
     */
    HistoryStore spool();

    /** Returns the last state that was saved completely; empty if there is none. */
    Optional<State> load() throws IOException;

    /** Saves the state durably. Of its page table, only the unsaved pages need to be written. */
    void save(State state) throws IOException;

    /** Removes the unfinished segments that a killed recorder has left. */
    void removeDrafts() throws IOException;

    SegmentWriter newSegment() throws IOException;
  }

  /** Writes one segment. Closing it discards the segment, unless that was finished. */
  interface SegmentWriter extends AutoCloseable {
    /** Adds a page, as the difference from {@code previous} if that is given. */
    void add(int page, Hash hash, byte[] content, byte @Nullable [] previous) throws IOException;

    /** How many bytes the pages so far take before compression. */
    long length();

    /** Puts the segment into the spool, durably, and returns its size. */
    long finish(String key, SegmentIndex index) throws IOException;

    @Override
    void close();
  }
}
