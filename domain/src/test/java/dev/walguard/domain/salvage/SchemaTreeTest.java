package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.AnalysisFixture.each;
import static dev.walguard.domain.salvage.AnalysisFixture.edit;
import static dev.walguard.domain.salvage.AnalysisFixture.file;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.format.PageFiles;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchemaTreeTest {
  private final AnalysisFixture fixture = new AnalysisFixture();

  private SchemaTree read(Sheets sheets) throws IOException {
    try (PageFiles.PageFile pageFile = fixture.pageFiles.open(fixture.save(sheets.bytes()))) {
      return new SchemaTree(
          pageFile.pages(sheets.header.geometry()), sheets.header, fixture.workspace.progress());
    }
  }

  private static List<String> names(SchemaTree tree) {
    return tree.entries.stream().map(entry -> entry.row().name()).toList();
  }

  private static Entry view(long rowid, String name) {
    return Entry.of(rowid, "view", name, name, 0, "CREATE VIEW " + name);
  }

  private static Sheets orphans(Sheet... pages) {
    Sheets sheets = new Sheets(Sheets.NEW_HEADER);
    sheets.add(Sheet.ZEROED);
    Stream.of(pages).forEach(sheets::add);
    return sheets;
  }

  private static Sheet.Tree leaf(Entry... rows) {
    return Sheet.leaf(true, List.of(rows));
  }

  @Test
  void aSoundSchemaIgnoresPagesThatItDoesNotReach() throws IOException {
    Sheets sheets = file(each(6, "CREATE VIEW v%d;"));
    sheets.add(leaf(view(9, "dropped")));
    SchemaTree tree = read(sheets);
    assertThat(names(tree)).containsExactly("v1", "v2", "v3", "v4", "v5", "v6");
    assertThat(tree.pagesUsed.stream()).containsExactly(1, 2, 3);
    assertThat(tree.broken).isFalse();
    assertThat(tree.untidy).isFalse();
  }

  @Test
  void oneRowThatIsNoSchemaRowBreaksIt() throws IOException {
    SchemaTree tree =
        read(edit(file(each(3, "CREATE VIEW v%d;")), 1, rows -> rows.set(1, Entry.of(2, "junk"))));
    assertThat(names(tree)).containsExactly("v1", "v3");
    assertThat(tree.broken).isTrue();
  }

  @Test
  void leavesThatLostTheFirstPageAreFoundAndPutInOrder() throws IOException {
    SchemaTree tree =
        read(
            orphans(
                leaf(view(3, "c"), view(4, "A")),
                leaf(Entry.of(1, "data")),
                leaf(view(1, "b"), view(2, "a"))));
    assertThat(names(tree)).containsExactly("b", "c", "A");
    assertThat(tree.pagesUsed.stream()).containsExactly(1, 2, 4);
    assertThat(tree.broken).isTrue();
    assertThat(fixture.steps).endsWith("looking for the schema 4/4");
  }

  @Test
  void anOutdatedLeafDoesNotDoubleARowThatIsStillReached() throws IOException {
    Sheets sheets = file(each(6, "CREATE VIEW v%d;")).set(3, Sheet.ZEROED);
    sheets.add(leaf(view(4, "v4"), view(5, "v5")));
    assertThat(names(read(sheets))).containsExactly("v1", "v2", "v3", "v4", "v5");
  }

  @Test
  void objectsOnAFreePageStayDropped() throws IOException {
    Sheets sheets = orphans(leaf(view(1, "dropped")), leaf(view(2, "kept")));
    sheets.free(List.of(2));
    assertThat(names(read(sheets))).containsExactly("kept");
  }

  @Test
  void pagesThatOnlyResembleTheSchemaAreLeftToTheirTables() throws IOException {
    SchemaTree tree =
        read(
            orphans(
                leaf(Entry.of(1, "table", "oak", "kitchen", 4, "seats six")),
                leaf(Entry.of(2, "index", "finger", "hand", 2, null)),
                Sheet.leaf(false, List.of(view(0, "keyed"))),
                Sheet.interior(true, List.of(view(3, "interior")), 2),
                leaf(Entry.of(4, "index", "sqlite_autoindex_t_1", "t", 9, null))));
    assertThat(names(tree)).containsExactly("sqlite_autoindex_t_1");
    assertThat(tree.pagesUsed.stream()).containsExactly(1, 6);
  }

  @Test
  void rowsBesideDamageOrCutShortAreNotTrusted() throws IOException {
    SchemaTree tree =
        read(
            orphans(
                leaf(
                    view(1, "a"),
                    view(2, "b").nextToDamage(),
                    view(3, "c").withChain(99, 1),
                    view(4, "d").withChain(3, 1)),
                new Sheet.Overflow(0)));
    assertThat(names(tree)).containsExactly("a", "d");
    assertThat(tree.pagesUsed.stream()).containsExactly(1, 2, 3);
  }
}
