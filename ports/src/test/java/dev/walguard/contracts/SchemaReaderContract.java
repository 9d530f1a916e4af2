package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link SchemaReader}. */
public interface SchemaReaderContract extends Contract {
  @Test
  default void eachTableIsDescribedAndThenItsIndexes() throws IOException {
    SchemaReader.Described described =
        (SchemaReader.Described)
            port(SchemaReader.class)
                .describe(
                    copy(
                        "CREATE TABLE tags(name TEXT PRIMARY KEY COLLATE NOCASE, uses) WITHOUT ROWID;"
                            + NOTES
                            + "CREATE INDEX used ON tags(uses DESC) WHERE uses IS NOT NULL"));
    assertThat(described.shapes())
        .extracting(
            RecordLayout::name, RecordLayout::kind, RecordLayout::keyFields, RecordLayout::partial)
        .containsExactly(
            tuple("tags", RecordLayout.Kind.KEYED_TABLE, 1, false),
                tuple("used", RecordLayout.Kind.INDEX, 2, true),
            tuple("notes", RecordLayout.Kind.TABLE, 0, false),
                tuple("by_body", RecordLayout.Kind.INDEX, 2, false));
    assertThat(described.shapes().get(1).fields())
        .containsExactly(
            new RecordLayout.Field("uses", 1, "", false, false, "BINARY", true),
            new RecordLayout.Field("name", 0, "TEXT", true, false, "NOCASE", false));
    assertThat(described.shapes().get(2).fields())
        .containsExactly(
            new RecordLayout.Field("id", 0, "INTEGER", false, true, "BINARY", false),
            new RecordLayout.Field("body", 1, "TEXT", true, false, "BINARY", false));
    assertThat(described.shapes().get(3).fields())
        .extracting(RecordLayout.Field::column)
        .containsExactly(1, RecordLayout.ROWID);
  }

  @Test
  default void onlyAScriptsCreateStatementsAreRunAndItsVirtualTablesAreKnown() throws IOException {
    SchemaReader catalog = port(SchemaReader.class);
    List<SchemaRow> rows =
        catalog.compile(
            NOTES
                + "INSERT INTO missing VALUES (1); CREATE VIRTUAL TABLE search USING fts5(body, content = notes)");
    assertThat(rows.subList(0, 3))
        .extracting(SchemaRow::type, SchemaRow::table, SchemaRow::root)
        .containsExactly(
            tuple("table", "notes", 2), tuple("index", "notes", 3), tuple("table", "search", 0));
    SchemaReader.VirtualTable search = catalog.virtualTables(rows).get(0);
    assertThat(search)
        .extracting(SchemaReader.VirtualTable::module, SchemaReader.VirtualTable::content)
        .containsExactly("fts5", Optional.of("notes"));
    assertThat(search.indexTables()).contains("search_data", "search_docsize");
    assertThatThrownBy(() -> catalog.compile("CREATE nonsense")).isInstanceOf(EngineFailure.class);
  }
}
