package dev.walguard.cli;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Groups the subcommands of {@code walguard sessions}, which read and write a session store. */
@Command(
    description = "Read and write the session store.",
    synopsisSubcommandLabel = "VERB",
    subcommands = {
      StoreReads.ListVerb.class,
      StoreReads.Show.class,
      StoreReads.SearchVerb.class,
      StoreWrites.Append.class,
      StoreWrites.Rename.class,
      StoreWrites.Delete.class,
      StoreWrites.Prune.class,
      StoreReads.Export.class,
      StoreWrites.ImportVerb.class,
      StoreReads.Stats.class
    },
    footer = {
      "  walguard sessions append trip 'Plan a week in Kyoto'",
      "  walguard sessions search kyoto",
      "  walguard sessions export > sessions.jsonl"
    })
final class SessionsVerb {
  @Option(
      names = "--db",
      paramLabel = "FILE",
      description = "The store. Default: state.db in WALGUARD_HOME.")
  private @Nullable Path file;

  /** Returns the store that was named before the subcommand. */
  Optional<Path> file() {
    return Optional.ofNullable(file);
  }
}
