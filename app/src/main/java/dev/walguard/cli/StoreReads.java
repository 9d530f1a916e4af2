package dev.walguard.cli;

import dev.walguard.domain.MessageText;
import dev.walguard.model.StoreHealth;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.model.sessions.StoreStats;
import dev.walguard.sessions.SessionStore;
import dev.walguard.sqlite.session.SessionJson;
import java.io.IOException;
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

/** The subcommands of {@code walguard sessions} that only read the session store. */
final class StoreReads {
  private StoreReads() {}

  @Command(
      name = "list",
      description = "List sessions, newest first.",
      footer = "  walguard sessions list --limit 50 --offset 50")
  static final class ListVerb extends StoreVerb {
    @Option(
        names = "--limit",
        paramLabel = "N",
        converter = Count.class,
        description = "Default: 20.")
    private int limit = 20;

    @Option(
        names = "--offset",
        paramLabel = "N",
        converter = Count.class,
        description = "Pass over so many.")
    private int offset;

    @Override
    int run(Output output) throws SQLException {
      if (notCreatedYet()) {
        return Exit.OK;
      }
      try (SessionStore store = openReadOnly()) {
        for (SessionSummary each : store.list(limit, offset)) {
          output.result(
              () ->
                  new Json(SessionJson.of(each.session()))
                      .put("messages", each.messages())
                      .put("preview", each.preview())
                      .put("lastActive", each.lastActive())
                      .object(),
              () ->
                  List.of(
                      "%s  %s  %5d  %s"
                          .formatted(
                              each.session().id(),
                              formatLocalTime(each.lastActive()),
                              each.messages(),
                              oneLine(each.session().title().orElse(each.preview()), 60))));
        }
      }
      return Exit.OK;
    }
  }

  @Command(
      name = "show",
      description = "Print a session's transcript.",
      footer = "  walguard sessions show trip")
  static final class Show extends StoreVerb {
    @Parameters(paramLabel = "SESSION", description = "The session's id.")
    private String id = "";

    @Override
    int run(Output output) throws SQLException {
      try (SessionStore store = openReadOnly()) {
        Session session =
            store
                .find(id)
                .orElseThrow(() -> badInput(store.path() + " has no session " + id + "."));
        output.result(
            () -> SessionJson.of(session),
            () ->
                List.of(
                    session.title().orElse(session.id())
                        + " ("
                        + session.source()
                        + session.model().map(model -> ", " + model).orElse("")
                        + ")"));
        store.transcript(
            id, message -> output.result(() -> SessionJson.of(message), () -> text(message)));
        warnOfMissingMessages(store, output);
      }
      return Exit.OK;
    }

    /**
     * Formats a message. Its content is indented, so that no line of it can be mistaken for the
     * heading of another message.
     */
    private static List<String> text(Message message) {
      return Stream.concat(
              Stream.of(
                  "",
                  formatLocalTime(message.time())
                      + "  "
                      + message.role()
                      + message.toolName().map(tool -> " (" + tool + ")").orElse("")),
              Stream.concat(
                      message.content().lines(),
                      message.toolCalls().stream().map(calls -> "calls: " + calls))
                  .map(line -> "  " + line.replace("\t", "    ")))
          .toList();
    }
  }

  @Command(
      name = "search",
      description = "Find messages, best first. Quotes make a phrase, and word* a prefix.",
      footer = {
        "  walguard sessions search kyoto temples --role user --since 30d",
        "  walguard sessions search -- '--force'"
      })
  static final class SearchVerb extends StoreVerb {
    @Parameters(paramLabel = "WORDS", arity = "1..*", description = "What to find.")
    private List<String> words = new ArrayList<>();

    @Option(names = "--session", paramLabel = "ID", description = "Only in this session.")
    private @Nullable String session;

    @Option(names = "--role", paramLabel = "ROLE", description = "Only from this role.")
    private @Nullable String role;

    @Option(
        names = "--since",
        paramLabel = "WHEN",
        converter = Units.TimeConverter.class,
        description = "A time, in UTC unless it has an offset, or an age such as 30d.")
    private @Nullable Instant since;

    @Option(
        names = "--before",
        paramLabel = "WHEN",
        converter = Units.TimeConverter.class,
        description = "The same.")
    private @Nullable Instant before;

    @Option(
        names = "--limit",
        paramLabel = "N",
        converter = Count.class,
        description = "Default: 20.")
    private int limit = 20;

    @Override
    int run(Output output) throws SQLException {
      if (notCreatedYet()) {
        output.note("No message matches, because " + path() + " does not exist yet.");
        return Exit.OK;
      }
      Search search =
          Search.of(String.join(" ", words))
              .session(Optional.ofNullable(session))
              .role(Optional.ofNullable(role))
              .since(Optional.ofNullable(since))
              .before(Optional.ofNullable(before))
              .limit(limit)
              .build();
      try (SessionStore store = openReadOnly()) {
        List<Hit> hits = store.search(search);
        if (hits.isEmpty() && limit > 0) {
          output.note("No message in " + store.path() + " matches.");
          warnOfMissingMessages(store, output);
        }
        for (Hit hit : hits) {
          Message message = hit.message();
          output.result(
              () ->
                  new Json(SessionJson.of(message))
                      .put("snippet", hit.snippet())
                      .put(
                          "matches",
                          hit.matches().stream()
                              .map(span -> List.of(span.start(), span.end()))
                              .toList())
                      .object(),
              () ->
                  List.of(
                      message.session()
                          + "  "
                          + formatLocalTime(message.time())
                          + "  "
                          + message.role()
                          + ": "
                          + hit.snippet()));
        }
      }
      return Exit.OK;
    }
  }

  @Command(
      name = "export",
      description = "Print the whole store as JSON Lines.",
      footer = "  walguard sessions export > sessions.jsonl")
  static final class Export extends StoreVerb {
    @Override
    int run(Output output) throws SQLException, IOException {
      if (notCreatedYet()) {
        return Exit.OK;
      }
      try (SessionStore store = openReadOnly()) {
        store.export(output::lineWithoutFlush);
        output.requireWritten();
        return warnOfMissingMessages(store, output) ? Exit.READ_THE_REPORT : Exit.OK;
      }
    }
  }

  @Command(
      name = "stats",
      description = "Count what the store holds.",
      footer = "  walguard sessions stats --json")
  static final class Stats extends StoreVerb {
    @Override
    int run(Output output) throws SQLException {
      try (SessionStore store = openReadOnly()) {
        StoreStats stats = store.stats();
        StoreHealth health = store.health();
        output.result(
            () ->
                new Json()
                    .put("database", store.path())
                    .put("sessions", stats.sessions())
                    .put("messages", stats.messages())
                    .put("tokens", stats.tokens())
                    .put("bytes", stats.bytes())
                    .put("searchIndexed", health.searchIndexed())
                    .put("spooled", health.spooled())
                    .put("rescueDue", health.rescueDue())
                    .object(),
            () ->
                List.of(
                    store.path()
                        + ": "
                        + String.join(
                            ", ",
                            MessageText.count(stats.sessions(), "session"),
                            MessageText.count(stats.messages(), "message"),
                            MessageText.count(stats.tokens(), "token"),
                            MessageText.bytes(stats.bytes()))
                        + (health.searchIndexed() ? "" : "; the search index is detached")
                        + (health.spooled() == 0
                            ? ""
                            : "; "
                                + MessageText.count(health.spooled(), "append")
                                + " in the spool")
                        + (health.rescueDue()
                            ? "; the commits of a deleted WAL wait for: "
                                + MessageText.command("rescue", store.path())
                            : "")));
      }
      return Exit.OK;
    }
  }
}
