package dev.walguard.cli;

import dev.walguard.model.HistoryOptions;
import dev.walguard.model.ImmutableHistoryOptions;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which history a verb is about. */
final class HistoryChoice {
  @Option(
      names = "--history",
      paramLabel = "DEST",
      description =
          "The folder or s3://bucket/prefix with the history. Default: where this database's history was last recorded.")
  private @Nullable String destination;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "The history's id or the start of it, if DEST has several that fit.")
  private @Nullable String id;

  boolean isGiven() {
    return destination != null || id != null;
  }

  ImmutableHistoryOptions.Builder options() {
    return HistoryOptions.builder()
        .destination(Optional.ofNullable(destination))
        .id(Optional.ofNullable(id));
  }
}
