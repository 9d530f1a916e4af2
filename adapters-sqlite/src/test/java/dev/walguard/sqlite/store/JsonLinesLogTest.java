package dev.walguard.sqlite.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.walguard.sqlite.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonLinesLogTest {
  @Test
  void theLogStaysBoundedAndEveryLineIsJson(@TempDir Path home) throws IOException {
    for (int i = 0; i < 400; i++) {
      new JsonLinesLog(home)
          .append(
              Instant.EPOCH, "halted", Path.of("a.db"), Map.of("message", "\"\n".repeat(2500) + i));
    }
    assertThat(DurableFiles.list(home))
        .hasSize(2)
        .allMatch(file -> file.toFile().length() <= JsonLinesLog.MAX_BYTES);
    assertThat(Files.readAllLines(home.resolve("events.jsonl")))
        .map(line -> JsonParser.parseString(line).getAsJsonObject().get("message").getAsString())
        .last()
        .asString()
        .endsWith("\n399");
  }
}
