package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.ports.Catalog;
import dev.walguard.ports.EngineFailure;
import dev.walguard.ports.SchemaRow;
import dev.walguard.ports.Shape;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link Catalog}. */
public interface CatalogContract extends Contract {
  @Test
  default void eachTableIsDescribedAndThenItsIndexes() throws IOException {
    Catalog.Described described =
        (Catalog.Described)
            port(Catalog.class)
                .describe(
                    copy(
                        "CREATE TABLE tags(name TEXT PRIMARY KEY COLLATE NOCASE, uses) WITHOUT ROWID;"
                            + NOTES
                            + "CREATE INDEX used ON tags(uses DESC) WHERE uses IS NOT NULL"));
    assertThat(described.shapes())
        .extracting(Shape::name, Shape::kind, Shape::keyFields, Shape::partial)
        .containsExactly(
            tuple("tags", Shape.Kind.KEYED_TABLE, 1, false),
                tuple("used", Shape.Kind.INDEX, 2, true),
            tuple("notes", Shape.Kind.TABLE, 0, false),
                tuple("by_body", Shape.Kind.INDEX, 2, false));
    assertThat(described.shapes().get(1).fields())
        .containsExactly(
            new Shape.Field("uses", 1, "", false, false, "BINARY", true),
            new Shape.Field("name", 0, "TEXT", true, false, "NOCASE", false));
    assertThat(described.shapes().get(2).fields())
        .containsExactly(
            new Shape.Field("id", 0, "INTEGER", false, true, "BINARY", false),
            new Shape.Field("body", 1, "TEXT", true, false, "BINARY", false));
    assertThat(described.shapes().get(3).fields())
        .extracting(Shape.Field::column)
        .containsExactly(1, Shape.ROWID);
  }

  @Test
  default void onlyAScriptsCreateStatementsAreRunAndItsVirtualTablesAreKnown() throws IOException {
    Catalog catalog = port(Catalog.class);
    List<SchemaRow> rows =
        catalog.compile(
            NOTES
                + "INSERT INTO missing VALUES (1); CREATE VIRTUAL TABLE search USING fts5(body, content = notes)");
    assertThat(rows.subList(0, 3))
        .extracting(SchemaRow::type, SchemaRow::table, SchemaRow::root)
        .containsExactly(
            tuple("table", "notes", 2), tuple("index", "notes", 3), tuple("table", "search", 0));
    Catalog.VirtualTable search = catalog.virtualTables(rows).get(0);
    assertThat(search)
        .extracting(Catalog.VirtualTable::module, Catalog.VirtualTable::content)
        .containsExactly("fts5", Optional.of("notes"));
    assertThat(search.indexTables()).contains("search_data", "search_docsize");
    assertThatThrownBy(() -> catalog.compile("CREATE nonsense")).isInstanceOf(EngineFailure.class);
  }
}
