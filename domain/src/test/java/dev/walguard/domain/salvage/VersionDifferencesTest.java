package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests when an index that SQLite reports as wrong is put down to another version of SQLite. The
 * first field of the index {@code computed} is an expression over the column {@code input}, and its
 * second field is the column {@code label}.
 */
class VersionDifferencesTest {
  private static final String ITEMS = "CREATE TABLE items(id INTEGER PRIMARY KEY, input, label);";
  private static final String INDEX = "CREATE INDEX computed ON items(input, label)";
  private static final String PARTIAL_INDEX = INDEX + " WHERE input IS NOT NULL";
  private static final String SEARCH = "CREATE VIRTUAL TABLE search USING fts5(body)";
  private static final String LABEL = "label\0";
  private static final int EXPRESSION = -2;
  private static final int SQLITE_ERROR = 1;
  private static final int SQLITE_CONSTRAINT = 19;

  private final AnalysisFixture fixture = new AnalysisFixture();

  private int writerVersion = 3_040_001;
  private String indexSql = INDEX;
  private SchemaReader.Computation computation = calling("lower");
  private Object input = 0.1;
  private List<Entry> stored = List.of(entry("0.1"));
  private List<Entry> rebuilt = List.of(entry("0.10000000000000001"));
  private Consumer<Sheets> damage = sheets -> {};
  private EngineFailure rebuildFailure;
  private EngineFailure readFailure;
  private Optional<Set<Long>> differingDocuments = Optional.of(Set.of(1L));
  private FileAnalysis analysis;

  @Test
  void theRoundingNoteNamesTheIndexAndIsNoProblem() {
    assertThat(VersionDifferences.roundingNote("computed").message())
        .startsWith("Index computed holds");
    assertThat(VersionDifferences.roundingNote("computed").isProblem()).isFalse();
  }

  @Test
  void aFractionThatIsPrintedDifferentlyIsExplained() throws Exception {
    assertThat(explainsIndex()).isTrue();
    assertThat(mayReject()).isTrue();
  }

  @Test
  void aDifferenceForAnInputThatAllVersionsTreatAlikeIsDamage() throws Exception {
    input = "plain";
    assertThat(explainsIndex()).isFalse();
    assertThat(mayReject()).isFalse();
  }

  @Test
  void nothingIsExplainedIfTheSameVersionWroteTheFile() throws Exception {
    writerVersion = 0;
    assertThat(explainsIndex()).isFalse();
    assertThat(mayReject()).isFalse();
    assertThat(explainsFullText()).isFalse();
  }

  @Test
  void anIndexThatComputesNothingIsNotExplained() throws Exception {
    computation = SchemaReader.Computation.NONE;
    stored = List.of(entry(1.0));
    rebuilt = List.of(entry(Math.nextUp(1.0)));
    assertThat(explainsIndex()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"items", "unknown"})
  void onlyAnIndexCanBeExplained(String name) throws Exception {
    assertThat(differences().explainIndex(name)).isFalse();
    assertThat(differences().mayReject(name)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"items", "computed"})
  void damagedPagesAreNotExplained(String tree) throws Exception {
    damage = sheets -> sheets.set(sheets.root(tree), sheets.tree(sheets.root(tree)).untidy(1));
    assertThat(explainsIndex()).isFalse();
  }

  @Test
  void aNumberMayDifferOnlyInItsLastDigits() throws Exception {
    assertThat(explainsChange(1.0, Math.nextUp(1.0))).isTrue();
    assertThat(explainsChange(1.0, 1.5)).isFalse();
    assertThat(explainsChange(1, 1.5)).isFalse();
    assertThat(explainsChange(1.5, 1)).isFalse();
  }

  @Test
  void aResultThatMayComeFromPrintingAFractionMayDifferFreely() throws Exception {
    assertThat(explainsChange(3, 19)).isTrue();
    assertThat(explainsChange("0.1", 1.5)).isTrue();
    assertThat(explainsChange(1.5, "0.1")).isTrue();
  }

  @Test
  void aDifferenceInACopiedColumnIsDamage() throws Exception {
    stored = List.of(Entry.of(0, "0.1", "other", 1));
    assertThat(explainsIndex()).isFalse();
  }

  @Test
  void onlyAPartialIndexMayLackAnEntryOrHaveAnExtraOne() throws Exception {
    stored = List.of();
    assertThat(explainsIndex()).isFalse();
    indexSql = PARTIAL_INDEX;
    assertThat(explainsIndex()).isTrue();
    stored = rebuilt;
    rebuilt = List.of();
    assertThat(explainsIndex()).isTrue();
    input = 1;
    assertThat(explainsIndex()).isFalse();
  }

  @Test
  void anEntryForARowThatDoesNotExistIsDamage() throws Exception {
    indexSql = PARTIAL_INDEX;
    stored = List.of(entry("0.1"), Entry.of(0, "0.2", LABEL, 2));
    assertThat(explainsIndex()).isFalse();
  }

  @Test
  void aUniqueIndexThatCannotBeRebuiltIsExplainedOnlyIfItsValuesMayDiffer() throws Exception {
    rebuildFailure = failure(SQLITE_CONSTRAINT);
    assertThat(explainsIndex()).isTrue();
    input = 1;
    assertThat(explainsIndex()).isFalse();
  }

  @Test
  void aUniqueIndexThatCannotBeRebuiltMustHaveEveryRowUnlessItIsPartial() throws Exception {
    rebuildFailure = failure(SQLITE_CONSTRAINT);
    stored = List.of();
    assertThat(explainsIndex()).isFalse();
    indexSql = PARTIAL_INDEX;
    assertThat(explainsIndex()).isTrue();
  }

  @Test
  void anyOtherErrorOfSqliteExplainsNothing() throws Exception {
    rebuildFailure = failure(SQLITE_ERROR);
    assertThat(explainsIndex()).isFalse();
    assertThat(explainsFullText()).isFalse();
    rebuildFailure = null;
    readFailure = failure(SQLITE_ERROR);
    assertThat(explainsFullText()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 13})
  void anIoErrorOrAFullDiskIsReportedInsteadOfAnAnswer(int code) {
    rebuildFailure = failure(code);
    assertThatThrownBy(this::explainsIndex).isSameAs(rebuildFailure);
    assertThatThrownBy(this::explainsFullText).isSameAs(rebuildFailure);
    readFailure = failure(code);
    assertThatThrownBy(this::explainsFullText).isSameAs(readFailure);
  }

  @Test
  void theWriterMayRejectFractionsThatAreParsedFromText() throws Exception {
    input = "0.1";
    stored = List.of(entry(0.1));
    assertThat(mayReject()).isTrue();
    stored = List.of(Entry.of(0, "0.1", 0.5, 1));
    assertThat(mayReject()).isFalse();
  }

  @Test
  void theWriterAcceptsFractionsThatAreComputedFromNumbers() throws Exception {
    stored = List.of(entry(0.1));
    assertThat(mayReject()).isFalse();
  }

  @Test
  void aFullTextIndexIsExplainedIfOnlyVersionDependentDocumentsDiffer() throws Exception {
    assertThat(explainsFullText()).isTrue();
    differingDocuments = Optional.of(Set.of(1L, 3L));
    assertThat(explainsFullText()).isFalse();
    differingDocuments = Optional.of(Set.of());
    assertThat(explainsFullText()).isFalse();
    differingDocuments = Optional.empty();
    assertThat(explainsFullText()).isFalse();
  }

  @Test
  void aNulInADocumentMattersOnlyToTheTrigramTokenizer() throws Exception {
    differingDocuments = Optional.of(Set.of(2L));
    assertThat(explainsFullText()).isFalse();
    assertThat(explainsFullText(SEARCH.replace("body", "body, tokenize=TRIGRAM"))).isTrue();
  }

  @Test
  void aFullTextIndexWithDamagedPagesIsNotExplained() throws Exception {
    damage = sheets -> sheets.set(sheets.root("search_data"), Sheet.ZEROED);
    assertThat(explainsFullText()).isFalse();
  }

  @Test
  void theWriterMayRejectOnlyAFullTextIndexThatCanBeRebuilt() throws Exception {
    assertThat(differences(SEARCH).mayReject("search")).isTrue();
    assertThat(differences(SEARCH).mayReject("unknown")).isFalse();
    assertThat(differences(SEARCH.replace("body", "body, content=''")).mayReject("search"))
        .isFalse();
  }

  private boolean explainsChange(Object before, Object after) throws Exception {
    stored = List.of(entry(before));
    rebuilt = List.of(entry(after));
    return explainsIndex();
  }

  /** Also asserts that no copy is left behind. */
  private boolean explainsIndex() throws Exception {
    VersionDifferences differences = differences();
    List<Path> before = scratchFiles();
    boolean explained = differences.explainIndex("computed");
    assertThat(scratchFiles()).isEqualTo(before);
    return explained;
  }

  private boolean explainsFullText() throws Exception {
    return explainsFullText(SEARCH);
  }

  /** Also asserts that no copy is left behind. */
  private boolean explainsFullText(String sql) throws Exception {
    VersionDifferences differences = differences(sql);
    List<Path> before = scratchFiles();
    boolean explained = differences.explainFullText(analysis.virtualTables().get(0));
    assertThat(scratchFiles()).isEqualTo(before);
    return explained;
  }

  private boolean mayReject() throws Exception {
    return differences().mayReject("computed");
  }

  private List<Path> scratchFiles() throws IOException {
    return fixture.world.disk.list(fixture.workspace.scratch().folder());
  }

  private VersionDifferences differences() throws Exception {
    return differences("");
  }

  private VersionDifferences differences(String moreSchema) throws Exception {
    Sheets sheets = fileWith(moreSchema, stored);
    damage.accept(sheets);
    Path file = fixture.save(sheets.bytes());
    SchemaReader schemaReader = schemaReader();
    IntegrityChecker checker = integrityChecker();
    FileAnalyzer analyzer =
        new FileAnalyzer(fixture.pageFiles, schemaReader, checker, fixture.app.get(Workers.class));
    analysis = analyzer.analyze(fixture.workspace, file, RecoverySources.NONE);
    StandIns.Body rebuild =
        arguments -> {
          if (rebuildFailure != null) {
            throw rebuildFailure;
          }
          fixture.world.disk.write((Path) arguments[0], fileWith(moreSchema, rebuilt).bytes());
          return null;
        };
    SqlRepairs repairs =
        StandIns.replacing(
            SqlRepairs.class,
            StandIns.replacing(SqlRepairs.class, null, "reindex", rebuild),
            "rebuildFullText",
            rebuild);
    return new VersionDifferences(
        analyzer,
        fixture.pageFiles,
        schemaReader,
        checker,
        repairs,
        fixture.workspace,
        file,
        analysis);
  }

  private Sheets fileWith(String moreSchema, List<Entry> entries) throws IOException {
    Sheets sheets = AnalysisFixture.file(ITEMS + indexSql + ";" + moreSchema);
    sheets.build(sheets.root("items"), true, List.of(Entry.of(1, null, input, LABEL)));
    sheets.build(sheets.root("computed"), false, entries);
    sheets.header = sheets.header.toBuilder().libraryVersion(writerVersion).build();
    return sheets;
  }

  private SchemaReader schemaReader() {
    SchemaReader plain = fixture.app.get(SchemaReader.class);
    SchemaReader withExpression =
        StandIns.replacing(
            SchemaReader.class,
            plain,
            "describe",
            arguments -> {
              SchemaReader.Described found =
                  (SchemaReader.Described) plain.describe((Path) arguments[0]);
              return new SchemaReader.Described(
                  found.shapes().stream()
                      .map(shape -> shape.name().equals("computed") ? withExpression(shape) : shape)
                      .toList(),
                  found.virtualTables());
            });
    return StandIns.replacing(
        SchemaReader.class,
        withExpression,
        "computationOfIndex",
        arguments ->
            ITEMS.equals(arguments[0] + ";") && arguments[1].equals(Optional.of(indexSql))
                ? computation
                : SchemaReader.Computation.NONE);
  }

  /** Its documents are a long fraction, a text with a NUL, and a plain text. */
  @SuppressWarnings("unchecked")
  private IntegrityChecker integrityChecker() {
    Map<Long, Object> documents = Map.of(1L, Math.PI, 2L, "a\0b", 3L, "plain");
    IntegrityChecker reading =
        StandIns.replacing(
            IntegrityChecker.class,
            fixture.app.get(IntegrityChecker.class),
            "documentsWith",
            arguments -> {
              if (readFailure != null) {
                throw readFailure;
              }
              Predicate<SqlValue> test = (Predicate<SqlValue>) arguments[2];
              return documents.keySet().stream()
                  .filter(id -> test.test(Entry.sqlValue(documents.get(id))))
                  .collect(Collectors.toSet());
            });
    return StandIns.replacing(
        IntegrityChecker.class, reading, "differingDocuments", arguments -> differingDocuments);
  }

  private static RecordLayout withExpression(RecordLayout index) {
    List<RecordLayout.Field> fields = new ArrayList<>(index.fields());
    fields.set(0, new RecordLayout.Field("", EXPRESSION, "", false, false, "BINARY", false));
    return new RecordLayout(
        index.name(), index.table(), index.kind(), fields, index.keyFields(), index.partial());
  }

  private static SchemaReader.Computation calling(String function) {
    return new SchemaReader.Computation(Set.of(function), Set.of("input"), false);
  }

  private static Entry entry(Object computed) {
    return Entry.of(0, computed, LABEL, 1);
  }

  private static EngineFailure failure(int code) {
    return new EngineFailure(code, "failed", new IOException());
  }
}
