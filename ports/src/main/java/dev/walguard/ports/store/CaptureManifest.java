package dev.walguard.ports.store;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.immutables.value.Value;

/**
 * Describes a capture (a saved copy of a deleted or replaced WAL or main file), and the state of
 * the database when the capture was taken.
 */
@Value.Immutable
public interface CaptureManifest {
  Instant time();

  /** The code of the cause that retired the generation. */
  String cause();

  /** Whether a running process saw the WAL held open after it had lost its path. */
  boolean witnessed();

  /** The generation's own main file, which may no longer be the file at the path. */
  FileStamp main();

  /**
   * When that main file was created, which distinguishes it from a later file that reuses its
   * inode.
   */
  OptionalLong born();

  /** Whether a holder was still running, and so may have committed more. */
  @Value.Default
  default boolean stillHeld() {
    return false;
  }

  /** The state of the main file to which the captured frames are known to apply. */
  Optional<SidecarLinkStore.Baseline> base();

  long salts();

  long frames();

  long commits();

  Optional<WalReader.WalIndex> index();

  /** Whether its holders committed or checkpointed after another program had begun a second WAL. */
  @Value.Default
  default boolean concurrent() {
    return false;
  }

  /**
   * How many committed frames the WAL had lost when it was saved, because it was truncated or
   * overwritten.
   */
  @Value.Default
  default long lostFrames() {
    return 0;
  }

  /** The main file's owner and mode, which a private copy does not have. */
  Optional<Ownership> owner();

  /** The owners and modes of the folders on the main file's path, innermost first. */
  List<Ownership> folders();

  /**
   * When the capture is removed. Only that of a database which was deleted with its folder expires.
   */
  Optional<Instant> expires();

  /**
   * Whether a new capture of the same bytes, with the manifest {@code newer}, would add nothing to
   * this one.
   */
  default boolean covers(CaptureManifest newer) {
    return cause().equals(newer.cause())
        && base().equals(newer.base())
        && index().equals(newer.index())
        && stillHeld() == newer.stillHeld()
        && concurrent() == newer.concurrent()
        && lostFrames() == newer.lostFrames()
        && (witnessed() || !newer.witnessed());
  }

  static ImmutableCaptureManifest.Builder builder() {
    return ImmutableCaptureManifest.builder();
  }
}
