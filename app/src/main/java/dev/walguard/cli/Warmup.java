package dev.walguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.cli.drill.DrillDatabase;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.sql.SQLException;

/**
 * Runs the common verbs once, so that the launcher script can put the classes that they load into a
 * class data sharing archive, which makes the command start faster.
 */
public final class Warmup {
  private Warmup() {}

  public static void main(String[] arguments) throws IOException, SQLException {
    PrintWriter nowhere =
        new PrintWriter(new OutputStreamWriter(OutputStream.nullOutputStream(), UTF_8));
    try (DrillDatabase drill = DrillDatabase.create(/* guarded= */ true)) {
      Main.run(nowhere, nowhere, "doctor", drill.path().toString());
      String database = drill.damage().toString();
      Main.run(nowhere, nowhere, "doctor", database);
      Main.run(
          nowhere,
          nowhere,
          "recover",
          database,
          "--output",
          database + ".new",
          "--headroom",
          "0",
          "--dry-run");
    }
  }
}
