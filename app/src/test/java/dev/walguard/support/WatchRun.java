package dev.walguard.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.walguard.cli.Main;
import dev.walguard.testkit.Children;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.stream.Stream;

/** A {@code walguard watch} in a process of its own, which the rig ends after the test. */
public final class WatchRun {
  private final Process process;
  private final BufferedReader lines;

  public WatchRun(Rig rig, Object... arguments) throws IOException {
    ProcessBuilder launch = Jvm.launch(rig.root, Main.class).redirectErrorStream(true);
    launch.command().add("watch");
    Stream.of(arguments).map(Object::toString).forEach(launch.command()::add);
    process = Children.start(launch);
    rig.closeLater(this::kill);
    lines = process.inputReader(UTF_8);
  }

  /** Skips to the next event of this name, and returns it. */
  public JsonObject await(String event) {
    return lines
        .lines()
        .filter(line -> line.startsWith("{"))
        .map(line -> JsonParser.parseString(line).getAsJsonObject())
        .filter(json -> json.get("event").getAsString().equals(event))
        .findFirst()
        .orElseThrow(() -> new AssertionError("watch ended without the event " + event));
  }

  /** Sends SIGTERM, and asserts a clean exit. */
  public void stop() {
    process.toHandle().destroy();
    await("stopped");
    assertThat(process.onExit().join().exitValue()).isZero();
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }
}
