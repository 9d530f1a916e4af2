package dev.walguard.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.jdbc.WalGuardSqliteDriver;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Map;
import liquibase.Scope;
import liquibase.command.CommandScope;
import liquibase.resource.DirectoryResourceAccessor;
import org.junit.jupiter.api.Test;

class LiquibaseTest extends ToolTest {
  private static final String CHANGELOG =
      """
      databaseChangeLog:
        - changeSet:
            id: table
            author: test
            changes:
              - createTable:
                  tableName: notes
                  columns:
                    - column: {name: id, type: integer, autoIncrement: true, constraints: {primaryKey: true}}
                    - column: {name: body, type: text}
        - changeSet:
            id: row
            author: test
            dbms: sqlite
            changes:
              - insert: {tableName: notes, columns: [column: {name: body, value: one}]}
      """;

  private void update(String url, String driver) throws Exception {
    Files.writeString(folder.resolve("changelog.yaml"), CHANGELOG);
    // Liquibase would otherwise send usage data to its makers.
    Scope.child(
        Map.of(
            Scope.Attr.resourceAccessor.name(),
            new DirectoryResourceAccessor(folder),
            "liquibase.analytics.enabled",
            false),
        () ->
            new CommandScope("update")
                .addArgumentValue("changelogFile", "changelog.yaml")
                .addArgumentValue("url", url)
                .addArgumentValue("driver", driver)
                .setOutput(OutputStream.nullOutputStream())
                .execute());
  }

  @Test
  void itUpdatesByTheUrlAloneAndKnowsThatItIsSqlite() throws Exception {
    update(url("jdbc:walguard:"), null);
    assertGuardedWith("one");
  }

  @Test
  void itUpdatesThroughTheNamedDriver() throws Exception {
    update(url("jdbc:sqlite:"), WalGuardSqliteDriver.class.getName());
    assertGuardedWith("one");
  }

  @Test
  void aPlainUrlStaysUnguarded() throws Exception {
    update(url("jdbc:sqlite:"), null);
    assertThat(folder.resolve("app.db.walguard")).doesNotExist();
  }
}
