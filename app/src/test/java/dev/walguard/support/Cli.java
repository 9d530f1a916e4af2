package dev.walguard.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.walguard.cli.CommandEntry;
import dev.walguard.cli.Main;
import dev.walguard.testkit.Children;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A run of the command in a process of its own. */
public record Cli(int status, String out, String err) {
  public static Cli run(Rig rig, Object... arguments) throws IOException {
    return run(rig, new String[0], arguments);
  }

  public static Cli run(Rig rig, String[] wrapper, Object... arguments) throws IOException {
    ProcessBuilder launch = Jvm.launch(rig.root, Main.class);
    launch.command().addAll(0, List.of(wrapper));
    Stream.of(arguments).map(Object::toString).forEach(launch.command()::add);
    return of(launch, rig.root);
  }

  /** Runs it in this JVM instead, which saves a second. Its errors are then in {@link #out}. */
  public static Cli inProcess(Object... arguments) {
    StringWriter output = new StringWriter();
    int status =
        CommandEntry.run(
            new PrintWriter(output),
            Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    return new Cli(status, output.toString(), "");
  }

  public static Cli of(ProcessBuilder launch, Path scratch) throws IOException {
    Path err = Files.createTempFile(scratch, "stderr", "");
    Process process = Children.start(launch.redirectError(err.toFile()));
    process.getOutputStream().close();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Cli(process.onExit().join().exitValue(), out, Files.readString(err));
  }

  public JsonObject json() {
    return JsonParser.parseString(out).getAsJsonObject();
  }
}
