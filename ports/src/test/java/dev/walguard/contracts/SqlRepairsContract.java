package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** {@link SqlRepairs}. */
public interface SqlRepairsContract extends Contract {
  @Test
  default void aStaleIndexAndAStaleFullTextIndexAreBuiltAnewFromTheirTable() throws IOException {
    Path file = copy(NOTES + "CREATE VIRTUAL TABLE search USING fts5(body, content = notes)");
    behindTheBackOf(file, "by_body", notes(1, 2));
    List<SchemaReader.VirtualTable> tables =
        ((SchemaReader.Described) port(SchemaReader.class).describe(file)).virtualTables();
    port(SqlRepairs.class).reindex(file, "by_body", Progress.NONE);
    port(SqlRepairs.class).rebuildFullText(file, tables.get(0), Progress.NONE);
    port(SqlRepairs.class).tryWriting(file);
    assertThat(
            port(IntegrityChecker.class)
                .inspect(file, IntegrityChecker.Reading.COPY, Progress.NONE)
                .complaints())
        .isEmpty();
    assertThat(
            port(IntegrityChecker.class).inspectFullText(file, tables, Progress.NONE).complaints())
        .isEmpty();
    assertThat(rows(file, "notes")).hasSize(2);
  }

  @Test
  default void ofTwoRowsThatClashTheLaterBreaksTheRuleAndTheirIndexCannotBeBuilt()
      throws IOException {
    String schema =
        "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT); CREATE UNIQUE INDEX once ON notes(body);";
    Path file = copy(schema);
    behindTheBackOf(file, "once", "INSERT INTO notes VALUES (4, 'same')");
    database(file, "INSERT INTO notes VALUES (9, 'same')");
    RecordLayout notes =
        ((SchemaReader.Described) port(SchemaReader.class).describe(file)).shapes().get(0);
    assertThat(
            port(SqlRepairs.class).ruleBreakers(file, copy(schema), notes, Set.of(), Progress.NONE))
        .containsExactly(9L);
    assertThatThrownBy(() -> port(SqlRepairs.class).reindex(file, "once", Progress.NONE))
        .isInstanceOfSatisfying(
            EngineFailure.class,
            failure -> assertThat(failure.facts().code().orElseThrow() & 0xff).isEqualTo(19));
  }

  @Test
  default void schemaRowsAreDroppedByRowidAndDanglingKeysAreCounted() throws IOException {
    Path file =
        copy(
            NOTES
                + "CREATE VIEW gone AS SELECT 1; CREATE TABLE marks(note INTEGER REFERENCES notes);"
                + notes(1, 1)
                + "INSERT INTO marks VALUES (1); INSERT INTO marks VALUES (2); INSERT INTO marks VALUES (NULL)");
    port(SqlRepairs.class).dropSchemaRows(file, List.of(3L));
    assertThat(rows(database(file, "CREATE TABLE gone(a)"), "gone")).isEmpty();
    assertThat(port(SqlRepairs.class).danglingKeys(file, Set.of("notes"), Progress.NONE))
        .containsExactly(new SqlRepairs.Dangling("marks", "notes", 1));
    assertThat(port(SqlRepairs.class).danglingKeys(file, Set.of("marks"), Progress.NONE)).isEmpty();
  }

  @Test
  default void anRtreeIsRebuiltFromItsNodesAndWhatTheyLackIsNamed() throws IOException {
    Path file =
        copy(
            "CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (7, 1, 2); INSERT INTO boxes_rowid VALUES (8, 1)");
    assertThat(port(SqlRepairs.class).rebuildRtree(file, "boxes", Progress.NONE))
        .isEqualTo(new SqlRepairs.Entries(1, List.of(8L), false));
  }
}
