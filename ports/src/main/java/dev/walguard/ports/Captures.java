package dev.walguard.ports;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Keeps retired WALs in the side folder. */
public interface Captures {
  /**
   * Copies a WAL, and its main file if given. After a crash or a failure the capture is either
   * whole and durable or not listed. The same bytes are kept once.
   *
   * @return the capture's folder
   */
  Path save(DatabaseFiles database, CaptureManifest manifest, Bytes wal, Optional<Bytes> main)
      throws IOException;

  /** Every capture, oldest first, each checked against its manifest if {@code verify} is set. */
  List<Stored> list(DatabaseFiles database, boolean verify) throws IOException;

  /** A capture on disk, with the reason why it cannot be trusted if there is one. */
  record Stored(Path folder, long commits, Optional<String> fault) {}
}
