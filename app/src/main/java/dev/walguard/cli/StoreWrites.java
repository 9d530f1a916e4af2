package dev.walguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.model.sessions.ImmutableMessage;
import dev.walguard.model.sessions.ImportReport;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.sessions.SessionStore;
import dev.walguard.sqlite.session.SessionJson;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands of {@code walguard sessions} that change the session store. */
final class StoreWrites {
  private StoreWrites() {}

  @Command(
      name = "append",
      description =
          "Add a message, and its session if that is new. While the store is halted it is spooled, and the exit is 3.",
      footer = {
        "  walguard sessions append trip 'Plan a week in Kyoto'",
        "  make 2>&1 | walguard sessions append build --role tool --tool-name make"
      })
  static final class Append extends StoreVerb {
    @Parameters(index = "0", paramLabel = "SESSION", description = "The session's id.")
    private String session = "";

    @Parameters(
        index = "1..*",
        paramLabel = "TEXT",
        description = "The message. Default, or -: standard input.")
    private List<String> words = new ArrayList<>();

    @Option(names = "--role", paramLabel = "ROLE", description = "Default: user.")
    private String role = "user";

    @Option(
        names = "--id",
        paramLabel = "ID",
        description = "The message's id, which makes a retry harmless. Default: a new one.")
    private @Nullable String id;

    @Option(
        names = "--tool-name",
        paramLabel = "NAME",
        description = "The tool whose result this is.")
    private @Nullable String toolName;

    @Option(
        names = "--tokens",
        paramLabel = "N",
        converter = Count.class,
        description = "Its length in tokens.")
    private @Nullable Integer tokens;

    @Override
    int run(Output output) throws SQLException, IOException {
      ImmutableMessage.Builder message =
          SessionStore.message(session, role, content()).toolName(Optional.ofNullable(toolName));
      if (id != null) {
        message.id(id);
      }
      if (tokens != null) {
        message.tokens(tokens);
      }
      try (SessionStore store = openOrCreate(output)) {
        Message added =
            store
                .append(
                    List.of(SessionStore.session("cli").id(session).build()),
                    List.of(message.build()))
                .get(0);
        output.result(() -> SessionJson.of(added), () -> List.of(added.id()));
      }
      return Exit.OK;
    }

    private String content() throws IOException, SQLException {
      if (!words.isEmpty() && !words.equals(List.of("-"))) {
        return String.join(" ", words);
      }
      byte[] input = System.in.readNBytes(SessionFiles.MAX_LINE_LENGTH + 1);
      if (input.length > SessionFiles.MAX_LINE_LENGTH) {
        throw badInput("The input is over 64 MiB. Nothing was added.");
      }
      try {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(input)).toString();
      } catch (CharacterCodingException e) {
        throw badInput("The input is not UTF-8. Nothing was added.");
      }
    }
  }

  @Command(
      name = "rename",
      description = "Give a session a title.",
      footer = "  walguard sessions rename trip 'Kyoto in spring'")
  static final class Rename extends StoreVerb {
    @Parameters(index = "0", paramLabel = "SESSION", description = "The session's id.")
    private String id = "";

    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "TITLE",
        description = "The new title.")
    private List<String> words = new ArrayList<>();

    @Override
    int run(Output output) throws SQLException {
      try (SessionStore store = openExisting(output)) {
        Session renamed = store.rename(id, String.join(" ", words));
        output.result(() -> SessionJson.of(renamed), () -> List.of("Renamed " + id + "."));
      }
      return Exit.OK;
    }
  }

  @Command(
      name = "delete",
      description = "Remove a session and its messages.",
      footer = "  walguard sessions delete trip")
  static final class Delete extends StoreVerb {
    @Parameters(paramLabel = "SESSION", description = "The session's id.")
    private String id = "";

    @Override
    int run(Output output) throws SQLException {
      try (SessionStore store = openExisting(output)) {
        if (!store.delete(id)) {
          throw badInput(store.path() + " has no session " + id + ".");
        }
      }
      output.result(
          () -> new Json().put("deleted", List.of(id)).object(),
          () -> List.of("Deleted " + id + "."));
      return Exit.OK;
    }
  }

  @Command(
      name = "prune",
      description = "Remove ended sessions in which nothing has happened for some time.",
      footer = {
        "  walguard sessions prune --older-than 90d --dry-run",
        "  walguard sessions prune --older-than 2026-01-01 --include-open"
      })
  static final class Prune extends StoreVerb {
    @Option(
        names = "--older-than",
        required = true,
        paramLabel = "WHEN",
        converter = Units.TimeConverter.class,
        description = "An age such as 90d, or a time.")
    private Instant before = Instant.EPOCH;

    @Option(names = "--include-open", description = "Also those that were never ended.")
    private boolean includeOpen;

    @Option(names = "--dry-run", description = "List them, and remove nothing.")
    private boolean dryRun;

    @Override
    int run(Output output) throws SQLException {
      try (SessionStore store = dryRun ? openReadOnly() : openExisting(output)) {
        List<String> ids =
            dryRun ? store.idleSince(before, !includeOpen) : store.prune(before, !includeOpen);
        int open =
            includeOpen
                ? 0
                : store.idleSince(before, /* endedOnly= */ false).size()
                    - (dryRun ? ids.size() : 0);
        output.result(
            () -> new Json().put("deleted", ids).put("dryRun", dryRun).object(),
            () ->
                Stream.concat(
                        ids.stream(),
                        Stream.of(
                            (dryRun ? "Would delete " : "Deleted ")
                                + MessageText.count(ids.size(), "session")
                                + "."
                                + (open == 0
                                    ? ""
                                    : " --include-open takes " + open + " more, never ended.")))
                    .toList());
      }
      return Exit.OK;
    }
  }

  @Command(
      name = "import",
      description =
          "Add what an export or a Hermes Agent state.db has and the store lacks: all of it, or nothing.",
      footer = {
        "  walguard sessions import sessions.jsonl",
        "  walguard sessions import ~/.hermes/state.db"
      })
  static final class ImportVerb extends StoreVerb {
    @Parameters(
        paramLabel = "FILE",
        description = "The file, or - for standard input. It is only read.")
    private Path source = Path.of("");

    @Override
    int run(Output output) throws SQLException {
      Path from = source.toString().equals("-") ? Path.of("/dev/stdin") : source;
      if (!Files.exists(from)) {
        throw SqlErrors.of(GuardErrors.noSuchFile(from));
      }
      try (SessionStore store = openOrCreate(output)) {
        ImportReport report = store.importFrom(from);
        output.result(
            () ->
                new Json()
                    .put("sessions", report.sessions())
                    .put("messages", report.messages())
                    .put("alreadyThere", report.alreadyThere())
                    .put("inactive", report.inactive())
                    .put("columnsLeftOut", report.columnsLeftOut())
                    .object(),
            () ->
                List.of(
                    "Added "
                        + MessageText.count(report.sessions(), "session")
                        + " and "
                        + MessageText.count(report.messages(), "message")
                        + "; "
                        + report.alreadyThere()
                        + " were there already."
                        + (report.inactive() == 0
                            ? ""
                            : " Left out "
                                + MessageText.count(report.inactive(), "inactive message")
                                + ".")
                        + (report.columnsLeftOut().isEmpty()
                            ? ""
                            : " These columns have values, and were NOT imported: "
                                + String.join(", ", report.columnsLeftOut())
                                + ".")));
      }
      return Exit.OK;
    }
  }
}
