package dev.walguard.cli;

import dev.walguard.OpenOptions;
import dev.walguard.domain.history.Destinations;
import dev.walguard.domain.recording.RecordingSettings;
import dev.walguard.internal.error.SqlErrors;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options with which {@code walguard watch} records histories. */
final class WatchHistory {
  @Option(
      names = "--history",
      paramLabel = "DEST",
      description = "Record every commit in this folder, or in s3://bucket/prefix.")
  private @Nullable String destination;

  @Option(
      names = "--history-retention",
      paramLabel = "SPAN",
      converter = Units.Span.class,
      description = "How long a commit stays in the history. Default: 7d.")
  private Duration retention = OpenOptions.defaults().historyRetention();

  @Option(
      names = "--history-spool-limit",
      paramLabel = "SIZE",
      converter = JobVerb.Size.class,
      description = "How much may wait in DB.walguard while DEST is slow or down. Default: 512M.")
  private long spoolLimit = OpenOptions.defaults().historySpoolLimit();

  @Option(
      names = "--history-write-lock",
      description =
          "Take the write lock for a moment now and then, so that no commit is ever missed. A transaction that reads before it writes can then fail as busy.")
  private boolean writeLock;

  /** Empty if no history is wanted. */
  Optional<RecordingSettings> settings() throws SQLException {
    String given = destination;
    return given == null
        ? Optional.empty()
        : Optional.of(
            new RecordingSettings(
                SqlErrors.translating(Path.of(""), () -> Destinations.normalize(given)),
                retention,
                Math.max(1 << 20, spoolLimit),
                writeLock
                    ? RecordingSettings.Writers.LOCKED_OUT
                    : RecordingSettings.Writers.UNDISTURBED));
  }
}
