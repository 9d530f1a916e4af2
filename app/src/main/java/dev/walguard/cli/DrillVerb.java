package dev.walguard.cli;

import dev.walguard.cli.drill.DrillDatabase;
import dev.walguard.cli.drill.DrillResult;
import dev.walguard.cli.drill.DrillScenario;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description =
        "Stage real failures on a throwaway database, with the plain driver and with walguard, and count the rows that each keeps.",
    footer = "  walguard drill")
final class DrillVerb extends Verb {
  @Override
  int run(Output output) throws IOException, SQLException {
    boolean allKept = true;
    for (DrillScenario scene : DrillScenario.values()) {
      DrillResult plain = DrillDatabase.play(scene, false);
      DrillResult guarded = DrillDatabase.play(scene, true);
      allKept &= guarded.lost() == 0 && guarded.sound();
      output.result(
          () ->
              new Json()
                  .put("scene", scene)
                  .put("plain", json(plain))
                  .put("walguard", json(guarded))
                  .object(),
          () ->
              List.of(
                  scene.title(), text("jdbc:sqlite:", plain), text("jdbc:walguard:", guarded), ""));
    }
    return allKept ? Exit.OK : Exit.READ_THE_REPORT;
  }

  private static Json json(DrillResult drillResult) {
    return new Json()
        .put("committed", drillResult.committed())
        .put("inDatabase", drillResult.inDatabase())
        .put("inCapture", drillResult.inCapture())
        .put("lost", drillResult.lost())
        .put("sound", drillResult.sound())
        .put("said", drillResult.said());
  }

  private static String text(String driver, DrillResult drillResult) {
    return "  %-15s %4d committed, %4d in the database, %4d in a capture, %4d lost%s  %s"
        .formatted(
            driver,
            drillResult.committed(),
            drillResult.inDatabase(),
            drillResult.inCapture(),
            drillResult.lost(),
            drillResult.sound() ? "" : ", file corrupt",
            drillResult.said().isEmpty()
                ? "(no error)"
                : "(" + String.join(", ", drillResult.said()) + ")");
  }
}
