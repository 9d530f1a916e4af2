package dev.walguard.ports;

import java.time.Instant;
import java.util.Optional;
import org.immutables.value.Value;

/** What a capture is of, and the state of the database when it was taken. */
@Value.Immutable
public interface CaptureManifest {
  Instant time();

  /** The code of the cause that retired the generation. */
  String cause();

  /** The generation's own main file, which the path may no longer name. */
  FileFacts main();

  FileId wal();

  Headers.WalContent content();

  Optional<Headers.WalIndex> index();

  static ImmutableCaptureManifest.Builder builder() {
    return ImmutableCaptureManifest.builder();
  }
}
