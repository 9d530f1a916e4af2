package dev.walguard.sqlite.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import dev.walguard.ports.store.EventLog;
import dev.walguard.sqlite.io.FilePermissions;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Map;

/**
 * Writes the event log to {@code events.jsonl}. A full log is renamed to {@code events.1.jsonl},
 * which replaces the previous one.
 */
public final class JsonLinesLog implements EventLog {
  static final long MAX_BYTES = 1 << 20;

  private final Path home;

  public JsonLinesLog(Path home) {
    this.home = home;
  }

  @Override
  public void append(Instant time, String event, Path database, Map<String, String> details)
      throws IOException {
    JsonObject line = SideFolder.newRecord();
    line.addProperty("time", time.toString());
    line.addProperty("pid", ProcessHandle.current().pid());
    line.addProperty("event", event);
    line.addProperty("database", database.toString());
    details.forEach(line::addProperty);
    byte[] bytes = (line + "\n").getBytes(UTF_8);

    Path file = home.resolve("events.jsonl");
    synchronized (JsonLinesLog.class) {
      if (!Files.isDirectory(home)) {
        Files.createDirectories(home, FilePermissions.initial("rwx------"));
      }
      if (file.toFile().length() + bytes.length > MAX_BYTES && Files.exists(file)) {
        Files.move(file, home.resolve("events.1.jsonl"), StandardCopyOption.ATOMIC_MOVE);
      }
      // One appending write, so that lines from several processes do not mix.
      try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
        out.write(bytes);
      }
    }
  }
}
