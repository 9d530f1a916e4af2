package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.WalGuardException;
import dev.walguard.internal.Threads;
import dev.walguard.internal.error.RuntimeCheck;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The base class of the command's verbs. It declares {@code --json}, and turns an exception into a
 * one-line error and the matching exit code.
 */
abstract class Verb implements Callable<Integer> {
  /** A part of a verb's work that returns an exit code. */
  interface Step {
    int run() throws SQLException, IOException;
  }

  @Spec private @Nullable CommandSpec spec;

  @Option(names = "--json", description = "Print each result as one line of JSON.")
  private boolean json;

  abstract int run(Output output) throws SQLException, IOException;

  @Override
  public final Integer call() {
    Output output = new Output(Objects.requireNonNull(spec).commandLine(), json);
    return runReportingErrors(output, () -> run(output));
  }

  /**
   * Reports that a flag has no effect, if the user gave that flag. The verb still runs.
   *
   * @param when completes "--flag has no effect", as in "with --output"
   */
  final void noEffect(Output output, String flag, String when) {
    if (Objects.requireNonNull(spec).commandLine().getParseResult().hasMatchedOption(flag)) {
      output.addUsageNote(
          Finding.note(Finding.Kind.NO_EFFECT, flag + " has no effect " + when + "."));
    }
  }

  /**
   * Starts loading SQLite's native library on another thread, because unpacking it takes as long as
   * the rest of the start-up.
   */
  static void loadSqliteMeanwhile() {
    Threads.daemon(
        "load",
        new FutureTask<>(
            () -> {
              RuntimeCheck.require();
              return org.sqlite.SQLiteJDBCLoader.initialize();
            }));
  }

  static int runReportingErrors(Output output, Step step) {
    try {
      return step.run();
    } catch (WalGuardException e) {
      output.error(e);
      return exitCode(e);
    } catch (SQLException | IOException | RuntimeException | OutOfMemoryError | LinkageError e) {
      Cause cause = WalGuard.classify(e).cause();
      output.error(Optional.of(cause), "[" + cause.code() + "] " + e);
      return Exit.FAILED;
    }
  }

  private static int exitCode(WalGuardException error) {
    return switch (error.setback()) {
      case REFUSED -> Exit.REFUSED;
      case FAILED -> Exit.FAILED;
      case BAD_INPUT -> Exit.USAGE;
    };
  }
}
