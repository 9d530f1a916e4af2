package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.RefusalPolicy;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code walguard holders}, which lists the processes that have a database's files open,
 * including files that have been deleted.
 */
@Command(
    description =
        "List the processes that have a database's files open. DELETED marks a file that was deleted, renamed or replaced. Exits 1 if a process still uses a deleted WAL.",
    footer = {"  walguard holders app.db", "  walguard holders --json state.db"})
final class HoldersVerb extends Verb {
  @Parameters(paramLabel = "DB", description = "The database file.")
  private Path database = Path.of("");

  @Override
  int run(Output output) throws SQLException {
    Holders found = WalGuard.create().holders(database);
    if (found.holders().isEmpty() && !Files.exists(database)) {
      throw SqlErrors.of(GuardErrors.noSuchFile(database));
    }
    output.result(() -> json(found).object(), () -> text(found));
    return RefusalPolicy.blocksOpen(found) ? Exit.READ_THE_REPORT : Exit.OK;
  }

  static Json json(Holders found) {
    return new Json()
        .put("database", found.database())
        .put("holders", found.holders().stream().map(HoldersVerb::json).toList())
        .put("uninspected", found.uninspected())
        .put("unseenHolder", found.unseenHolder())
        .put("unseenSplit", found.unseenSplit())
        .put("notes", found.notes());
  }

  static Json json(Holder holder) {
    return new Json()
        .put("pid", holder.pid())
        .put("command", holder.command())
        .put("file", holder.role())
        .put("retired", holder.retired())
        .put("writable", holder.writable())
        .put("identity", holder.identity())
        .put("descriptor", holder.descriptor());
  }

  private static List<String> text(Holders found) {
    List<String> lines = new ArrayList<>();
    long processes = found.holders().stream().map(Holder::pid).distinct().count();
    String none = found.notes().isEmpty() ? "no holders" : "no holders seen";
    lines.add(
        found.database() + ": " + (processes == 0 ? none : MessageText.count(processes, "holder")));
    Set<String> seen = new HashSet<>();
    for (Holder holder : found.holders()) {
      String row =
          "  %-28s %-4s  %-7s  %-16s"
              .formatted(
                  holder.process(),
                  holder.role().name().toLowerCase(Locale.ROOT),
                  holder.retired() ? "DELETED" : "current",
                  holder.identity().orElse("unknown"));
      if (seen.add(row)) {
        lines.add(row + " " + holder.descriptor());
      }
    }
    if (found.unseenSplit()) {
      lines.add(
          "  SQLite's locks show a process whose -wal or -shm was deleted or renamed. Do not stop it before rescue has saved its commits.");
    }
    found.notes().forEach(note -> lines.add("  note: " + note));
    return lines;
  }
}
