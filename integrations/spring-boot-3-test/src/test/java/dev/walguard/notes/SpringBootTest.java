package dev.walguard.notes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Event;
import dev.walguard.spring.WalGuardEvent;
import dev.walguard.spring.WalGuardMonitor;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts the application on the loopback address, and uses it over HTTP. */
@Timeout(180)
class SpringBootTest {
  @TempDir Path folder;
  private Path database;
  private ConfigurableApplicationContext application;

  private void start(String prefix, String... properties) throws IOException {
    database = folder.toRealPath().resolve("app.db");
    application =
        new SpringApplicationBuilder(NotesApplication.class)
            .properties("spring.datasource.url=" + prefix + database.toString().replace('\\', '/'))
            .properties(properties)
            .run();
  }

  @AfterEach
  void stop() {
    if (application != null) {
      application.close();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aWalThatIsDeletedUnderAnIdleApplicationTakesHealthDownUntilAHeal() throws Exception {
    start("jdbc:walguard:", "walguard.journal-mode=wal", "walguard.monitor-interval=20ms");
    assertThat(request("POST", "/notes/one")).isEqualTo("200 1");
    assertThat(request("GET", "/actuator/health/walguard"))
        .startsWith("200")
        .contains(database.toString());

    deleteWal();

    assertThat(await(Event.Type.HALTED).dataSource()).isEqualTo("dataSource");
    assertThat(request("GET", "/actuator/health")).startsWith("503").contains("deleted_wal");
    assertThat(request("GET", "/actuator/metrics/walguard.halted")).contains("\"value\":1.0");
    assertThat(request("POST", "/notes/refused")).startsWith("500");

    application.getBean(WalGuardMonitor.class).databases().get("dataSource").heal();

    assertThat(request("GET", "/actuator/health")).startsWith("200");
    assertThat(request("GET", "/actuator/metrics/walguard.events?tag=type:halted"))
        .contains("\"value\":1.0");
    assertThat(request("POST", "/notes/two")).isEqualTo("200 2");
    assertThat(savedNotes()).isEqualTo("one two");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void anApplicationThatNamesThePlainDriverChangesOnlyItsUrlAndCanHealItself() throws Exception {
    start(
        "jdbc:walguard:",
        "spring.datasource.driver-class-name=org.sqlite.JDBC",
        "spring.flyway.url=${spring.datasource.url}",
        "walguard.journal-mode=wal",
        "walguard.heal-on-loss=true",
        "walguard.check=at-open",
        "walguard.check-interval=2h",
        "walguard.full-check-limit=1GB",
        "walguard.monitor-interval=20ms");
    request("POST", "/notes/one");

    // A reader of the state would heal between two deletions, so only one file is deleted.
    Files.delete(Path.of(database + "-wal"));

    await(Event.Type.HEALED);
    assertThat(request("GET", "/actuator/health")).startsWith("200");
    assertThat(request("GET", "/notes")).isEqualTo("200 1");
    assertThat(savedNotes()).isEqualTo("one");
  }

  @Test
  void anApplicationWithAPlainUrlIsLeftAlone() throws Exception {
    start("jdbc:sqlite:", "walguard.heal-on-loss=true", "management.health.walguard.enabled=false");

    assertThat(request("POST", "/notes/one")).isEqualTo("200 1");
    assertThat(request("GET", "/actuator/health")).startsWith("200").doesNotContain("walguard\"");
    assertThat(application.getBean(WalGuardMonitor.class).databases()).isEmpty();
    assertThat(savedNotes()).isEqualTo("one");
    assertThat(folder.toFile().list()).containsExactly("app.db");
  }

  private void deleteWal() throws IOException {
    Files.delete(Path.of(database + "-wal"));
    Files.delete(Path.of(database + "-shm"));
  }

  private WalGuardEvent await(Event.Type type) throws InterruptedException {
    while (true) {
      WalGuardEvent next = application.getBean(NotesApplication.class).events.take();
      if (next.event().type() == type) {
        return next;
      }
    }
  }

  /** Returns the status and the body. */
  private String request(String method, String path) throws Exception {
    URI uri =
        URI.create(
            "http://127.0.0.1:"
                + application.getEnvironment().getProperty("local.server.port")
                + path);
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(uri)
                    .method(method, HttpRequest.BodyPublishers.noBody())
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }

  /**
   * Stops the application, and reads with the plain driver the notes that its trigger has audited.
   */
  private String savedNotes() throws SQLException {
    application.close();
    try (Connection plain = DriverManager.getConnection("jdbc:sqlite:" + database)) {
      return plain
          .createStatement()
          .executeQuery(
              "SELECT group_concat(body, ' ') FROM note JOIN audit ON audit.note = note.id")
          .getString(1);
    }
  }
}
