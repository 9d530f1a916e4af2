package dev.walguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.WalGuard;
import dev.walguard.internal.Platform;
import dev.walguard.internal.Threads;
import dev.walguard.internal.Version;
import java.io.Console;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * The entry point of the {@code walguard} command, which parses the arguments and runs one verb.
 */
@Command(
    name = "walguard",
    description = "Keeps SQLite databases whole.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.VersionText.class,
    synopsisSubcommandLabel = "VERB",
    footerHeading = "%nExamples:%n",
    footer = {
      "  walguard status /srv",
      "  walguard doctor app.db",
      "  walguard repair app.db --dry-run",
      "  walguard drill"
    })
public final class Main {
  private static final Map<String, Supplier<Object>> VERBS = new LinkedHashMap<>();

  /** The heading in the help that stands above each of these verbs and those after it. */
  private static final Map<String, String> HEADINGS =
      Map.of(
          "status",
          "See whether everything is all right",
          "watch",
          "Protect a database",
          "history",
          "Go back after a mistake",
          "repair",
          "Recover from damage or deleted files",
          "clean",
          "Tidy up",
          "sessions",
          "Everything else");

  static {
    VERBS.put("status", StatusVerb::new);
    VERBS.put("doctor", DoctorVerb::new);
    VERBS.put("holders", HoldersVerb::new);
    VERBS.put("classify", ClassifyVerb::new);
    VERBS.put("watch", WatchVerb::new);
    VERBS.put("backup", BackupVerb::new);
    VERBS.put("history", HistoryVerb::new);
    VERBS.put("diff", DiffVerb::new);
    VERBS.put("revert", RevertVerb::new);
    VERBS.put("restore", RestoreVerb::new);
    VERBS.put("undo", UndoVerb::new);
    VERBS.put("repair", RepairVerb::new);
    VERBS.put("recover", RecoverVerb::new);
    VERBS.put("rescue", RescueVerb::new);
    VERBS.put("conflicts", ConflictsVerb::new);
    VERBS.put("clean", CleanVerb::new);
    VERBS.put("accept-reset", AcceptResetVerb::new);
    VERBS.put("sessions", SessionsVerb::new);
    VERBS.put("drill", DrillVerb::new);
    VERBS.put("completion", CompletionVerb::new);
  }

  private Main() {}

  public static void main(String[] arguments) {
    // The verbs print the library's warnings themselves, so logging would repeat them. This
    // property leaves java.util.logging without a handler. Unlike LogManager.reset(), it does not
    // spend time on loading the logging classes.
    System.setProperty("java.util.logging.config.class", Object.class.getName());
    if (arguments.length > 1
        && VERBS.containsKey(arguments[0])
        && !arguments[0].equals("classify")) {
      // Loading the native adapters takes as long as parsing the arguments, so it starts now on
      // another thread. There is usually a second core to run it.
      Threads.daemon("wire", new FutureTask<>(WalGuard::create));
    }
    PrintWriter out =
        new PrintWriter(
            new OutputStreamWriter(
                new FileOutputStream(java.io.FileDescriptor.out), outputCharset()),
            true);
    PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, outputCharset()), true);
    System.exit(run(out, err, arguments));
  }

  /** Output is UTF-8, except on a Windows console, which shows only its own code page. */
  private static Charset outputCharset() {
    Console console = Platform.current() == Platform.WINDOWS ? System.console() : null;
    return console == null ? UTF_8 : console.charset();
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    // picocli is slow to read a verb's annotations, so only the requested verb is registered.
    boolean known = arguments.length > 0 && VERBS.containsKey(arguments[0]);
    CommandLine command = withVerbs(name -> !known || name.equals(arguments[0]));
    command
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(Main::wrongUsage)
        .setExecutionStrategy(Main::execute);
    Optional.ofNullable(command.getSubcommands().get("sessions"))
        .map(sessions -> sessions.getSubcommands().get("search"))
        .ifPresent(search -> search.setUnmatchedOptionsArePositionalParams(true));
    int status = command.execute(arguments);
    out.flush();
    err.flush();
    return status;
  }

  static CommandLine withVerbs(Predicate<String> wanted) {
    CommandLine command = new CommandLine(new Main());
    VERBS.forEach(
        (name, verb) -> {
          if (wanted.test(name)) {
            command.addSubcommand(name, verb.get());
          }
        });
    command
        .getHelpSectionMap()
        .put(
            CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING,
            help -> help.subcommands().isEmpty() ? "" : System.lineSeparator());
    command
        .getHelpSectionMap()
        .put(CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST, Main::verbsByPurpose);
    return command;
  }

  private static String verbsByPurpose(CommandLine.Help help) {
    CommandLine.Help.TextTable table =
        CommandLine.Help.TextTable.forColumns(
            help.colorScheme(),
            new CommandLine.Help.Column(16, 2, CommandLine.Help.Column.Overflow.SPAN),
            new CommandLine.Help.Column(64, 0, CommandLine.Help.Column.Overflow.WRAP));
    table.indentWrappedLines = 0;
    help.subcommands()
        .forEach(
            (name, verb) ->
                table.addRowValues(name, verb.commandSpec().usageMessage().description()[0]));
    StringBuilder text = new StringBuilder();
    for (String line : table.toString().lines().toList()) {
      String heading = line.startsWith("   ") ? null : HEADINGS.get(line.strip().split(" ", -1)[0]);
      text.append(heading == null ? "" : heading + ":" + System.lineSeparator())
          .append(line)
          .append(System.lineSeparator());
    }
    return text.toString();
  }

  private static String suggestionFor(CommandLine.ParameterException error) {
    List<String> similar =
        error instanceof CommandLine.UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    return similar.isEmpty() ? "" : ". The closest is " + similar.get(0);
  }

  /**
   * Runs the verb. A -h or -V among the words of {@code sessions append} is a usage error: printing
   * the help and exiting with 0 would suggest that the message had been stored.
   */
  private static int execute(CommandLine.ParseResult parsed) {
    CommandLine verb = parsed.asCommandLineList().get(parsed.asCommandLineList().size() - 1);
    if (verb.getCommand() instanceof StoreWrites.Append
        && verb.getParseResult().matchedPositionals().size() > 1
        && (verb.isUsageHelpRequested() || verb.isVersionHelpRequested())) {
      throw new CommandLine.ParameterException(verb, "The text has an option in it");
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  private static int wrongUsage(CommandLine.ParameterException error, String[] arguments) {
    CommandLine command = error.getCommandLine();
    if (arguments.length == 0) {
      command.usage(command.getErr());
    } else {
      new Output(command, List.of(arguments).contains("--json"))
          .error(
              Optional.empty(),
              error.getMessage()
                  + suggestionFor(error)
                  + (command.getCommand() instanceof StoreWrites.Append
                      ? ". Put -- before text that has a word starting with a dash"
                      : "")
                  + ". See: "
                  + command.getCommandSpec().qualifiedName()
                  + " --help");
    }
    return Exit.USAGE;
  }

  static final class VersionText implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"walguard " + Version.text()};
    }
  }
}
