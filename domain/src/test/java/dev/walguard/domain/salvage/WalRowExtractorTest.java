package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.ImmutableFileHeader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WalRowExtractorTest {
  private static final String DRAFTS = "CREATE TABLE drafts(id INTEGER PRIMARY KEY, body TEXT);";
  private static final String TAGS =
      "CREATE TABLE tags(name TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID;";
  private static final String UNPLACED =
      " of the deleted WAL held part of a long value whose row is not in that WAL, so that part could not be brought back.";

  private static Entry note(int id) {
    return Entry.of(id, null, "n%03d".formatted(id));
  }

  private static Sheet.Tree leaf(Entry... entries) {
    return Sheet.leaf(true, List.of(entries));
  }

  private static Sheet.Tree keyedLeaf(Entry... entries) {
    return Sheet.leaf(false, List.of(entries));
  }

  private static List<String> notes(int from, int to) {
    return IntStream.rangeClosed(from, to)
        .mapToObj(id -> "notes: %d|n%03d".formatted(id, id))
        .toList();
  }

  @Test
  void noPointerIsFollowedToAPageOutsideTheWal() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES + World.notes(1, 12));

    WalRowExtractor.ExtractedRows found =
        walReader.read(2, walReader.retired.leaves("notes").get(1), 99);

    assertThat(walReader.rows()).isEqualTo(notes(5, 8));
    assertThat(found.doubts()).isEmpty();
    assertThat(found.ambiguousTables()).isEmpty();
  }

  @Test
  void theResultHasOnlyTheTablesButTheSchemaIsReportedInFull() throws Exception {
    RetiredWalPages walReader =
        new RetiredWalPages(
            World.WAL
                + "PRAGMA user_version = 7; PRAGMA application_id = 9; PRAGMA auto_vacuum = 1;"
                + World.NOTES
                + World.BY_BODY
                + "CREATE VIEW v AS SELECT 1;"
                + World.notes(1, 20));
    walReader.current = Tables.of(DRAFTS).sheets();

    WalRowExtractor.ExtractedRows found = walReader.readAll();

    assertThat(walReader.rows()).isEqualTo(notes(1, 20));
    assertThat(walReader.result().names()).containsExactly("notes");
    assertThat(walReader.result().header.readVersion()).isEqualTo(1);
    assertThat(found.doubts()).isEmpty();
    assertThat(found.schema()).isEqualTo(new SchemaMap(3, 1, 7, 9, true, found.schema().rows()));
    assertThat(found.schema().rows())
        .extracting(SchemaRow::name)
        .containsExactly("notes", "by_body", "v");
  }

  @Test
  void rowsOfScatteredPagesAreWrittenInKeyOrder() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES);

    walReader.read(
        walReader.retired.add(leaf(note(3))), walReader.retired.add(leaf(note(1), note(2))));

    assertThat(walReader.rows()).isEqualTo(notes(1, 3));
  }

  @Test
  void rowsOfTwoPagesWithOneKeyAreBothSetAside() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES + World.notes(1, 1));
    walReader.retired.add(leaf(Entry.of(1, null, "other")));

    walReader.readAll();

    assertThat(walReader.rows())
        .hasSize(2)
        .allMatch(row -> row.startsWith("walguard_rows_2:"))
        .anyMatch(row -> row.endsWith("other"))
        .anyMatch(row -> row.endsWith("n001"));
  }

  @Test
  void aWalOfAnotherPageSizeOrEncodingIsAnotherDatabases() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES);
    ImmutableFileHeader header = walReader.retired.header.toBuilder().build();

    for (FileHeader other :
        List.of(header.withPageSize(1024), header.withEncoding(2), header.withMagic(false))) {
      walReader.retired.header = other;
      assertThatThrownBy(walReader::readAll)
          .isInstanceOf(IOException.class)
          .hasMessageEndingWith("belongs to a different database");
    }
  }

  @Test
  void aSchemaThatCannotBeReadOrUnderstoodGivesWayToTheCurrentOne() throws Exception {
    for (Sheet first :
        List.of(
            Sheet.ZEROED,
            leaf(Entry.of(1, "table", "notes", "notes", 2, "CREATE TABLE notes(id) FUTURE")))) {
      RetiredWalPages walReader = new RetiredWalPages(World.NOTES + World.notes(1, 2));
      walReader.retired.set(1, first);

      walReader.read(2);

      assertThat(walReader.rows()).isEqualTo(notes(1, 2));
    }
  }

  @Test
  void rowsOnPagesThatTheGenerationFreedStayDeleted() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES + World.notes(1, 1));
    Sheets retired = walReader.retired;
    retired.free(List.of(retired.add(leaf(note(2))), -1, 0, 99));
    retired.free(List.of(retired.count() + 2));
    retired.add(leaf(note(3)));

    assertThat(walReader.readAll().doubts()).isEmpty();
    assertThat(walReader.rows()).isEqualTo(notes(1, 1));
  }

  @Test
  void aFreelistThatLoopsIsWalkedOnce() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES);
    int freed = walReader.retired.add(leaf(note(2)));
    int trunk = walReader.retired.free(List.of());
    walReader.retired.set(trunk, new Sheet.Trunk(trunk, List.of(freed)));

    assertThat(walReader.readAll().doubts()).isEmpty();
    assertThat(walReader.rows()).isEmpty();
  }

  @Test
  void anotherGenerationsFreelistCostsNoRows() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES);
    int page = walReader.retired.add(leaf(note(2)));
    int trunk = walReader.retired.free(List.of(page));

    walReader.read(1, page);
    assertThat(walReader.rows()).isEqualTo(notes(2, 2));

    walReader.read(page, trunk);
    assertThat(walReader.rows()).isEqualTo(notes(2, 2));
  }

  @Test
  void pagesThatBelongToNoRowAreCountedAsADoubt() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES);
    walReader.retired.add(new Sheet.Overflow(0));
    walReader.retired.add(leaf(note(1)).untidy(0));

    assertThat(walReader.readAll().doubts()).containsExactly("2 pages" + UNPLACED);
    assertThat(walReader.rows()).isEmpty();
  }

  /** The only note's body goes on over pages 3 and 4. */
  private static RetiredWalPages longNote() throws IOException {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES);
    walReader
        .retired
        .set(2, leaf(note(1).withChain(3, 2)))
        .set(3, new Sheet.Overflow(4))
        .set(4, new Sheet.Overflow(0));
    return walReader;
  }

  @Test
  void aLongValueThatIsAllInTheWalComesBack() throws Exception {
    RetiredWalPages walReader = longNote();

    assertThat(walReader.readAll().doubts()).isEmpty();
    assertThat(walReader.rows()).isEqualTo(notes(1, 1));
  }

  @Test
  void aLongValueThatLeavesTheWalIsSetAside() throws Exception {
    RetiredWalPages walReader = longNote();

    assertThat(walReader.read(2, 3).doubts()).isEmpty();
    assertThat(walReader.rows()).containsExactly("walguard_rows_2: the end|1|null|n001");

    assertThat(walReader.read(2, 4).doubts()).containsExactly("1 page" + UNPLACED);
    assertThat(walReader.rows()).containsExactly("walguard_rows_2: the end|1|null|n001");
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "99, 0", "-1, 0", "4, 3"})
  void aChainThatEndsEarlyOrLateIsSetAsideWithoutItsValue(int second, int third) throws Exception {
    RetiredWalPages walReader = longNote();
    walReader.retired.set(3, new Sheet.Overflow(second)).set(4, new Sheet.Overflow(third));

    walReader.readAll();

    assertThat(walReader.rows()).containsExactly("walguard_rows_2: the end|1|null|null");
  }

  @ParameterizedTest
  @CsvSource({"n001, 0", "changed, 1"})
  void aLongValueThatLeavesTheWalIsNoDoubtIfTheDatabaseHasItUnchanged(String body, int setAside)
      throws Exception {
    RetiredWalPages walReader = longNote();
    walReader.current = Tables.of(World.NOTES + World.note(body)).sheets();

    walReader.read(2);

    assertThat(walReader.rows())
        .hasSize(setAside)
        .allMatch(row -> row.startsWith("walguard_rows_2: the end"));
  }

  @Test
  void rowsThatFitNoTableAreSetAsideByShapeUnderAFreeName() throws Exception {
    RetiredWalPages walReader =
        new RetiredWalPages(World.NOTES + "CREATE TABLE WALGUARD_ROWS_3(a);");
    walReader.retired.set(2, leaf(note(1), note(2), Entry.of(3, null, 7)));
    walReader.retired.add(leaf(Entry.of(4, 1, 2, 3)));
    walReader.retired.add(keyedLeaf(Entry.of(0, "k")));

    walReader.readAll();

    assertThat(walReader.rows())
        .containsExactly(
            "notes: 1|n001",
            "notes: 2|n002",
            "walguard_rows_2: its table|3|null|7",
            "walguard_rows_3_2: its table|4|1|2|3",
            "walguard_keyed_1: its table|null|k");
  }

  @Test
  void aPageGoesToTheOnlyTableThatItFits() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages("CREATE TABLE sums(n INTEGER);" + World.NOTES);

    WalRowExtractor.ExtractedRows found = walReader.read(walReader.retired.add(leaf(note(1))));

    assertThat(walReader.rows()).isEqualTo(notes(1, 1));
    assertThat(found.ambiguousTables()).isEmpty();
  }

  @Test
  void aRootTellsTablesOfOneShapeApartForAllBelowIt() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(DRAFTS + World.NOTES);
    walReader.retired.set(4, leaf(note(1))).set(5, leaf(note(2)));
    walReader.retired.set(
        6, Sheet.interior(true, List.of(Entry.of(1).withChild(4), Entry.of(1).withChild(-1)), 5));
    walReader
        .retired
        .set(
            3,
            Sheet.interior(true, List.of(Entry.of(2).withChild(6), Entry.of(3).withChild(3000)), 7))
        .set(7, leaf(note(3)));

    assertThat(walReader.readAll().ambiguousTables()).isEmpty();
    assertThat(walReader.rows()).isEqualTo(notes(1, 3));
  }

  @Test
  void aSubtreeIsPlacedAsAWholeEvenIfItsTopComesLast() throws Exception {
    RetiredWalPages walReader =
        new RetiredWalPages("CREATE TABLE names(a TEXT); CREATE TABLE sums(n INTEGER, m INTEGER);");
    walReader
        .retired
        .set(4, leaf(Entry.of(1, "a")))
        .set(5, leaf(Entry.of(2, 7, 8), Entry.of(3, 8, 9)));
    walReader.retired.set(6, Sheet.interior(true, List.of(Entry.of(1).withChild(4)), 5));

    walReader.read(4, 5, 6);

    assertThat(walReader.rows()).containsExactly("sums: a|null", "sums: 7|8", "sums: 8|9");
  }

  @ParameterizedTest
  @CsvSource({"1, true", "50, true", "70, false"})
  void amongTablesOfOneShapeAPageStaysWithItsCurrentOwnerUnlessOnlyAnotherHasItsRow(
      int id, boolean placed) throws Exception {
    RetiredWalPages walReader =
        new RetiredWalPages(
            DRAFTS + World.NOTES + World.notes(1, 8) + "INSERT INTO drafts VALUES (70, 'n070');");
    int page = walReader.current.leaves("notes").get(0);
    walReader.retired.set(page, leaf(note(id)));

    WalRowExtractor.ExtractedRows found = walReader.read(page);

    assertThat(walReader.rows())
        .isEqualTo(placed ? notes(id, id) : List.of("walguard_rows_2: its table|70|null|n070"));
    assertThat(found.ambiguousTables()).isEqualTo(placed ? Set.of("notes") : Set.of());
  }

  @Test
  void amongTablesOfOneShapeASharedRowAloneProvesNothing() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(DRAFTS + World.NOTES + World.notes(1, 1));

    walReader.read(walReader.retired.add(leaf(note(1))));

    assertThat(walReader.rows()).containsExactly("walguard_rows_2: its table|1|null|n001");
  }

  @Test
  void aTableThatWasMadeAnewOfAnotherKindSaysNothingOfTheOldOnesPages() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(DRAFTS + World.NOTES);
    walReader.current =
        Tables.of(
                DRAFTS
                    + "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT) WITHOUT ROWID;"
                    + World.notes(1, 8))
            .sheets();
    int page = walReader.current.leaves("notes").get(0);
    walReader.retired.set(page, leaf(note(1)));

    walReader.read(page);

    assertThat(walReader.rows()).containsExactly("walguard_rows_2: its table|1|null|n001");
  }

  @Test
  void aTableWithoutRowidsHasRowsOnItsInteriorPagesToo() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(TAGS);
    walReader.retired.build(
        2, false, Stream.of("a", "b", "c", "d", "e").map(name -> Entry.of(0, name, 1)).toList());

    walReader.readAll();

    assertThat(walReader.rows())
        .containsExactly("tags: a|1", "tags: b|1", "tags: c|1", "tags: d|1", "tags: e|1");
  }

  @Test
  void rowsThatOnlyAForeignCollationCouldOrderAreSetAside() throws Exception {
    RetiredWalPages walReader =
        new RetiredWalPages(
            "CREATE TABLE tags(name TEXT PRIMARY KEY COLLATE icu) WITHOUT ROWID; INSERT INTO tags VALUES ('a');");

    walReader.readAll();

    assertThat(walReader.rows()).containsExactly("walguard_keyed_1: its table|null|a");
  }

  @Test
  void aPageThatFitsBothAnIndexAndATableGoesByASharedRowThenByItsCurrentOwner() throws Exception {
    RetiredWalPages walReader =
        new RetiredWalPages(
            World.NOTES
                + World.BY_BODY
                + TAGS
                + World.notes(1, 8)
                + "INSERT INTO tags VALUES ('a', 1);");
    int ofIndex = walReader.current.leaves("by_body").get(0);

    walReader.retired.set(ofIndex, keyedLeaf(Entry.of(0, "a", 1), Entry.of(0, "b", 2)));
    walReader.read(ofIndex);
    assertThat(walReader.rows()).containsExactly("tags: a|1", "tags: b|2");

    walReader.retired.set(ofIndex, keyedLeaf(Entry.of(0, "b", 2)));
    walReader.read(ofIndex);
    assertThat(walReader.rows()).isEmpty();

    walReader.read(walReader.retired.add(keyedLeaf(Entry.of(0, "b", 2))));
    assertThat(walReader.rows()).containsExactly("walguard_keyed_2: its table|null|b|2");
  }

  @Test
  void aPageThatFitsOnlyIndexesHasNoRows() throws Exception {
    RetiredWalPages walReader =
        new RetiredWalPages(World.NOTES + World.BY_BODY + "CREATE INDEX again ON notes(body);");

    assertThat(walReader.read(walReader.retired.add(keyedLeaf(Entry.of(0, "a", 1)))).doubts())
        .isEmpty();
    assertThat(walReader.rows()).isEmpty();
  }

  @Test
  void anIndexIsNotReportedAsAnAmbiguousTable() throws Exception {
    RetiredWalPages walReader =
        new RetiredWalPages(
            World.NOTES
                + World.BY_BODY
                + TAGS
                + TAGS.replace("tags", "labels")
                + World.notes(1, 8));

    assertThat(walReader.read(walReader.current.leaves("by_body").get(0)).ambiguousTables())
        .isEmpty();
    assertThat(walReader.rows()).isEmpty();
  }

  @Test
  void readingCanBeCancelled() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES);
    walReader.progress =
        new Progress() {
          private boolean reading;

          @Override
          public void update(String stage, long done, long total) {
            reading = stage.equals("reading frames");
          }

          @Override
          public boolean cancelled() {
            return reading;
          }
        };

    assertThatThrownBy(walReader::readAll).isInstanceOf(InterruptedIOException.class);
  }

  @Test
  void theIndexBehindAConstraintIsKeptAndBuiltAnew() throws Exception {
    RetiredWalPages walReader = new RetiredWalPages(World.NOTES + World.notes(1, 2));
    RecordLayout unique =
        new RecordLayout(
            "sqlite_autoindex_notes_1",
            "notes",
            RecordLayout.Kind.INDEX,
            List.of(KeyedRecords.column("TEXT")),
            1,
            false);
    List<Object> built = new ArrayList<>();
    // The fake SQLite makes no indexes of its own.
    walReader.app.program.hook(
        call -> {
          if (call.name().equals("SqlRepairs.reindex")) {
            return built.add(call.arguments().get(1));
          }
          Object result = call.proceed();
          return result instanceof SchemaReader.Described all
              ? new SchemaReader.Described(List.of(all.shapes().get(0), unique), List.of())
              : result;
        });

    Sheets file =
        Sheets.read(new ArrayBytes(walReader.world.disk.read(walReader.readAll().file())));

    assertThat(built).containsExactly(unique.name());
    assertThat(file.tree(file.root(unique.name()))).isEqualTo(keyedLeaf());
  }
}
