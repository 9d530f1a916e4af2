package dev.walguard.cli;

import dev.walguard.cli.drill.DrillDatabase;
import dev.walguard.cli.drill.DrillResult;
import dev.walguard.cli.drill.DrillScenario;
import dev.walguard.internal.Platform;
import dev.walguard.internal.error.RuntimeCheck;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import picocli.CommandLine.Command;

/**
 * Implements {@code walguard drill}, which runs each {@link DrillScenario} with and without
 * walguard, and prints how many rows survive.
 */
@Command(
    description =
        "Stage real failures on a throwaway database, with the plain driver and with walguard, and count the rows that each keeps.",
    footer = "  walguard drill")
final class DrillVerb extends Verb {
  @Override
  int run(Output output) throws IOException, SQLException {
    RuntimeCheck.requireOrThrow();
    boolean allKept = true;
    boolean windows = Platform.current() == Platform.WINDOWS;
    for (DrillScenario scenario : DrillScenario.values()) {
      if (windows && scenario.deletesOpenFile()) {
        continue;
      }
      DrillResult plain = DrillDatabase.play(scenario, /* guarded= */ false);
      DrillResult guarded = DrillDatabase.play(scenario, /* guarded= */ true);
      allKept &= guarded.lost() == 0 && guarded.sound();
      output.result(
          () ->
              new Json()
                  .put("scene", scenario.code())
                  .put("plain", json(plain))
                  .put("walguard", json(guarded))
                  .object(),
          () ->
              List.of(
                  scenario.title(),
                  text("jdbc:sqlite:", plain),
                  text("jdbc:walguard:", guarded),
                  ""));
    }
    if (windows) {
      output.note(
          "Windows does not let anyone delete a database or WAL that is open, so the failures that start that way were not staged.");
    }
    return allKept ? Exit.OK : Exit.READ_THE_REPORT;
  }

  private static Json json(DrillResult result) {
    return new Json()
        .put("committed", result.committed())
        .put("inDatabase", result.inDatabase())
        .put("inCapture", result.inCapture())
        .put("lost", result.lost())
        .put("sound", result.sound())
        .put("said", result.said());
  }

  private static String text(String driver, DrillResult result) {
    return "  %-15s %4d committed, %4d in the database, %4d in a saved copy, %4d lost%s  %s"
        .formatted(
            driver,
            result.committed(),
            result.inDatabase(),
            result.inCapture(),
            result.lost(),
            result.sound() ? "" : ", file corrupt",
            result.said().isEmpty() ? "(no error)" : "(" + String.join(", ", result.said()) + ")");
  }
}
