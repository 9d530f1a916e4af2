package dev.walguard.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.jdbc.WalGuardSqliteDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.junit.jupiter.api.Test;

class FlywayTest extends ToolTest {
  private void migrate(FluentConfiguration flyway) throws IOException {
    Path migrations = Files.createDirectory(folder.resolve("migrations"));
    Files.writeString(
        migrations.resolve("V1__notes.sql"),
        SCHEMA + "; CREATE TRIGGER t AFTER DELETE ON notes BEGIN SELECT 1; END;");
    Files.writeString(
        migrations.resolve("V2__first.sql"), "INSERT INTO notes(body) VALUES ('one');");
    assertThat(flyway.locations("filesystem:" + migrations).load().migrate().migrationsExecuted)
        .isEqualTo(2);
  }

  @Test
  void itMigratesByTheUrlAlone() throws Exception {
    migrate(Flyway.configure().dataSource(url("jdbc:walguard:"), null, null));
    assertGuardedWith("one");
  }

  @Test
  void itMigratesThroughTheNamedDriver() throws Exception {
    migrate(
        Flyway.configure()
            .configuration(
                Map.of(
                    "flyway.url",
                    url("jdbc:sqlite:"),
                    "flyway.driver",
                    WalGuardSqliteDriver.class.getName())));
    assertGuardedWith("one");
  }

  @Test
  void aPlainUrlStaysUnguarded() throws Exception {
    migrate(Flyway.configure().dataSource(url("jdbc:sqlite:"), null, null));
    assertThat(folder.resolve("app.db.walguard")).doesNotExist();
  }
}
