package dev.walguard.cli;

import dev.walguard.support.Cli;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;

/** Runs the command in the tests' own JVM, which saves the second that a new one takes to start. */
public final class InProcessCli {
  private InProcessCli() {}

  public static Cli run(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.run(
            new PrintWriter(out),
            new PrintWriter(err),
            Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    return new Cli(status, out.toString(), err.toString());
  }
}
