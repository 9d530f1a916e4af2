package dev.walguard.ports.store;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Stores captures: copies of a WAL or a main file that was deleted or replaced while it was in use.
 * Captures lie under a root, which is the database's side folder or a folder elsewhere with the
 * same layout.
 */
public interface CaptureStore {
  /**
   * Copies a WAL, and its main file if given. After a crash or a failure, the capture is either
   * complete and durable or not listed.
   *
   * @param root the root to store it under, which is created if necessary; its parent folder is not
   * @param mayStandIn tests an existing capture that has the same bytes. If it passes, nothing is
   *     stored, and that capture's folder is returned
   * @return the capture's folder
   */
  Path save(
      Path root,
      DatabaseFiles database,
      Ownership ownership,
      CaptureManifest manifest,
      Bytes wal,
      Optional<Bytes> main,
      Predicate<Stored> mayStandIn)
      throws IOException;

  /** Every capture, oldest first, each checked against its manifest if {@code verify} is set. */
  List<Stored> list(Path root, boolean verify) throws IOException;

  /** The captures in the database's side folder. */
  default List<Stored> list(DatabaseFiles database, boolean verify) throws IOException {
    return list(database.sideFolder(), verify);
  }

  /**
   * Lists the roots in a folder that holds only roots. The list is empty if there is no such
   * folder.
   */
  List<Path> roots(Path folder) throws IOException;

  /** Records in one root which other roots hold captures of the same database. */
  void setOtherRoots(Path root, List<Path> others) throws IOException;

  List<Path> otherRoots(Path root) throws IOException;

  /**
   * Removes captures that were begun before this time and never finished, and then the root if it
   * is empty.
   */
  void tidy(Path root, Instant before) throws IOException;

  /** The path of the database of which this is a capture. Throws if that cannot be read. */
  Path databaseOf(Path capture) throws IOException;

  /** Throws unless every file matches the manifest. */
  void verify(Path capture) throws IOException;

  void setStatus(Path capture, Ownership ownership, CaptureStatus mark) throws IOException;

  /** Does nothing if it is gone already. */
  void remove(Path capture) throws IOException;

  /**
   * A capture on disk.
   *
   * @param manifest empty if it cannot be read
   * @param fault why the capture cannot be trusted
   */
  record Stored(
      Path folder,
      Optional<CaptureManifest> manifest,
      boolean hasMain,
      CaptureStatus status,
      Optional<String> fault) {
    public Path wal() {
      return folder.resolve(CopyStore.WAL);
    }

    public Path main() {
      return folder.resolve(CopyStore.MAIN);
    }
  }

  /**
   * Whether a capture has been merged, and which copies belong to that merge.
   *
   * @param replaced the copy of the content that the merge replaced
   * @param ancestor a copy of the main file to which the capture's frames apply
   */
  record CaptureStatus(State state, Optional<Path> replaced, Optional<Path> ancestor) {
    public static final CaptureStatus NEW = new CaptureStatus(State.NEW, Optional.empty());

    public CaptureStatus(State state, Optional<Path> replaced) {
      this(state, replaced, Optional.empty());
    }

    public CaptureStatus with(State next) {
      return new CaptureStatus(next, replaced, ancestor);
    }
  }

  /** The states of a capture. */
  enum State {
    NEW("new"),
    /** The database was found sound without the capture, and has been used since. */
    PASSED("passed"),
    MERGED("merged"),
    /** The capture was merged, but it holds something that the merge could not apply. */
    MERGED_IN_PART("merged_in_part");

    private final String code;

    State(String code) {
      this.code = code;
    }

    /** The name that is stored in the side folder. */
    public String code() {
      return code;
    }

    /** The state with this code, if there is one. */
    public static Optional<State> ofCode(String code) {
      return Arrays.stream(values()).filter(state -> state.code.equals(code)).findFirst();
    }

    public boolean waits() {
      return this == NEW || this == PASSED;
    }
  }
}
