package dev.walguard.sqlite.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Progress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectionsTest {
  @Test
  void theBarriersHoldOnAMalformedSchemaAndWhateverAnExtensionSets(@TempDir Path folder)
      throws Exception {
    Path file = folder.resolve("a.db");
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file)) {
      connection
          .createStatement()
          .executeUpdate(
              "CREATE TABLE t(a); PRAGMA writable_schema = ON; INSERT INTO sqlite_master SELECT * FROM sqlite_master");
    }
    Connections connections =
        new Connections(
            connection ->
                connection
                    .createStatement()
                    .executeUpdate("PRAGMA writable_schema = ON; PRAGMA synchronous = OFF"));
    List<Long> settings =
        connections.writing(
            file,
            Progress.NONE,
            sql -> {
              sql.run("PRAGMA writable_schema = ON");
              return List.of(
                  sql.number("PRAGMA synchronous"),
                  sql.number("PRAGMA fullfsync"),
                  sql.number("PRAGMA checkpoint_fullfsync"));
            });
    assertThat(settings).containsExactly(2L, 1L, 1L);
  }
}
