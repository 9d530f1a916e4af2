package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.Catalog;
import dev.walguard.ports.EngineFailure;
import dev.walguard.ports.Inspector;
import dev.walguard.ports.Mender;
import dev.walguard.ports.Shape;
import dev.walguard.ports.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** {@link Mender}. */
public interface MenderContract extends Contract {
  @Test
  default void aStaleIndexAndAStaleFullTextIndexAreBuiltAnewFromTheirTable() throws IOException {
    Path file = copy(NOTES + "CREATE VIRTUAL TABLE search USING fts5(body, content = notes)");
    behindTheBackOf(file, "by_body", notes(1, 2));
    List<Catalog.VirtualTable> tables =
        ((Catalog.Described) port(Catalog.class).describe(file)).virtualTables();
    port(Mender.class).reindex(file, "by_body", Watch.NONE);
    port(Mender.class).rebuildFullText(file, tables.get(0), Watch.NONE);
    port(Mender.class).tryWriting(file);
    assertThat(port(Inspector.class).inspect(file, Inspector.Reading.COPY, Watch.NONE).complaints())
        .isEmpty();
    assertThat(port(Inspector.class).inspectFullText(file, tables, Watch.NONE).complaints())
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
    Shape notes = ((Catalog.Described) port(Catalog.class).describe(file)).shapes().get(0);
    assertThat(port(Mender.class).ruleBreakers(file, copy(schema), notes, Set.of(), Watch.NONE))
        .containsExactly(9L);
    assertThatThrownBy(() -> port(Mender.class).reindex(file, "once", Watch.NONE))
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
    port(Mender.class).dropSchemaRows(file, List.of(3L));
    assertThat(rows(database(file, "CREATE TABLE gone(a)"), "gone")).isEmpty();
    assertThat(port(Mender.class).danglingKeys(file, Set.of("notes"), Watch.NONE))
        .containsExactly(new Mender.Dangling("marks", "notes", 1));
    assertThat(port(Mender.class).danglingKeys(file, Set.of("marks"), Watch.NONE)).isEmpty();
  }

  @Test
  default void anRtreeIsRebuiltFromItsNodesAndWhatTheyLackIsNamed() throws IOException {
    Path file =
        copy(
            "CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (7, 1, 2); INSERT INTO boxes_rowid VALUES (8, 1)");
    assertThat(port(Mender.class).rebuildRtree(file, "boxes", Watch.NONE))
        .isEqualTo(new Mender.Entries(1, List.of(8L), false));
  }
}
