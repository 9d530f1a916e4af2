package dev.walguard.cli;

import dev.walguard.model.DiffOptions;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say which changes {@code diff} and {@code revert} are about. */
final class ChangeChoice {
  @Option(
      names = "--commit",
      paramLabel = "ID",
      description = "The changes of this commit. The verb history lists the ids.")
  private @Nullable Long commit;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = Units.LocalTime.class,
      description =
          "All changes after this time, such as 10m, or 2026-03-01T09:00 in the local zone.")
  private @Nullable Instant since;

  @Option(
      names = "--from",
      paramLabel = "FILE",
      description = "All changes since this backup or copy was made. It needs no history.")
  private @Nullable Path from;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "Only the changes to this table. It can be repeated.")
  private List<String> tables = new ArrayList<>();

  @Mixin private HistoryChoice history = new HistoryChoice();

  Optional<String> findUsageError() {
    if (Stream.of(commit, since, from).filter(Objects::nonNull).count() != 1) {
      return Optional.of("Say which changes you mean with one of --commit, --since and --from.");
    }
    return from != null && history.isGiven()
        ? Optional.of("--from does not go with --history.")
        : Optional.empty();
  }

  DiffOptions options() {
    return DiffOptions.builder()
        .commit(commit == null ? OptionalLong.empty() : OptionalLong.of(commit))
        .since(Optional.ofNullable(since))
        .file(Optional.ofNullable(from))
        .tables(tables)
        .history(history.options().build())
        .build();
  }
}
