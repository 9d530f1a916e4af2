package dev.walguard.cli;

import java.io.PrintWriter;

/** Lets tests in other packages run the command without starting a JVM for it. */
public final class CommandEntry {
  private CommandEntry() {}

  /** Returns the exit code. */
  public static int run(PrintWriter output, String... arguments) {
    return Main.run(output, output, arguments);
  }
}
