package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.AnalysisFixture.file;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.salvage.HeaderInference.Known;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.ImmutableFileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderInferenceTest {
  private static final String SCRIPT = World.NOTES + World.notes(1, 6);
  private static final SchemaMap MAP = new SchemaMap(1, 3, 41, 42, true, List.of());

  private final AnalysisFixture fixture = new AnalysisFixture();

  private HeaderInference.Result infer(
      byte[] bytes, FileHeader found, Optional<SchemaMap> map, boolean wal) throws IOException {
    try (PageFiles.PageFile pageFile = fixture.pageFiles.open(fixture.save(bytes))) {
      return new HeaderInference(pageFile, found, map).infer(wal);
    }
  }

  private HeaderInference.Result infer(byte[] bytes, FileHeader found) throws IOException {
    return infer(bytes, found, Optional.empty(), false);
  }

  private Known known(Sheets sheets, FileHeader found) throws IOException {
    return (Known) infer(sheets.bytes(), found);
  }

  private static Known asFound(FileHeader header) {
    return new Known(header, false, List.of(), Optional.empty());
  }

  private static Sheets inUse(int pageSize, int reserved) throws IOException {
    Tables tables = Tables.of(World.WAL + SCRIPT);
    tables.header =
        tables.header.toBuilder()
            .pageSize(pageSize)
            .reservedBytes(reserved)
            .userVersion(7)
            .applicationId(9)
            .defaultCacheSize(50)
            .libraryVersion(3_045_000)
            .changeCounter(5)
            .build();
    Sheets sheets = tables.sheets();
    sheets.free(List.of());
    return sheets;
  }

  private static Sheets inEncoding(Charset encoding) {
    Sheets sheets = new Sheets(Sheets.NEW_HEADER);
    sheets.add(
        Sheet.leaf(true, List.of(Entry.of(1), Entry.of(2, SqlValue.text("view", encoding)))));
    return sheets;
  }

  private static Sheets withoutSchema(SqlValue value) {
    return new Sheets(Sheets.NEW_HEADER).set(2, Sheet.leaf(true, List.of(Entry.of(1, value))));
  }

  @ParameterizedTest
  @CsvSource({"512, 0", "512, 32", "1024, 255", "65536, 0"})
  void aSoundHeaderIsTakenAsItIs(int pageSize, int reserved) throws IOException {
    Sheets sheets = inUse(pageSize, reserved);
    assertThat(known(sheets, sheets.header)).isEqualTo(asFound(sheets.header));
  }

  @Test
  void aDatabaseThatNeverHadASchemaHasNoFormatOrEncodingYet() throws IOException {
    FileHeader blank = Sheets.NEW_HEADER.toBuilder().schemaFormat(0).encoding(0).build();
    assertThat(known(file(""), blank)).isEqualTo(asFound(blank));
  }

  @Test
  void onlyTheFirstPagesOfASoundFileAreRead() throws IOException {
    for (Sheets sheets :
        List.of(file(SCRIPT), file("PRAGMA auto_vacuum = FULL;" + SCRIPT), file(""))) {
      List<Object> tried = new ArrayList<>();
      fixture.app.program.hook(
          call -> {
            if (call.name().equals("PageFile.pages")) {
              tried.add(call.arguments().get(0));
            }
            return call.proceed();
          });
      assertThat(known(sheets, sheets.header)).isEqualTo(asFound(sheets.header));
      assertThat(tried).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"512, 0", "512, 32", "1024, 255", "4096, 8", "65536, 0"})
  void theGeometryOfAFileWithoutAHeaderIsFoundFromItsPages(int pageSize, int reserved)
      throws IOException {
    Known known = known(inUse(pageSize, reserved), Sheets.NO_HEADER);
    assertThat(known.header())
        .isEqualTo(
            Sheets.NEW_HEADER.toBuilder()
                .magic(false)
                .fractions(false)
                .pageSize(pageSize)
                .reservedBytes(reserved)
                .pageCount(5)
                .build());
    assertThat(known.reconstructed()).isTrue();
    assertThat(known.unknownFields())
        .containsExactly("journal_mode", "user_version", "application_id");
  }

  @Test
  void pagesThatLeaveLessRoomThanSqliteNeedsAreNoDatabase() throws IOException {
    Sheets sheets = inUse(512, 33);
    assertThat(infer(sheets.bytes(), Sheets.NO_HEADER))
        .isEqualTo(new HeaderInference.Unreadable(false));
  }

  static Stream<UnaryOperator<ImmutableFileHeader.Builder>> oneWrongField() {
    return Stream.of(
        h -> h.magic(false),
        h -> h.fractions(false),
        h -> h.pageSize(0),
        h -> h.pageSize(256),
        h -> h.pageSize(768),
        h -> h.pageSize(1024),
        h -> h.pageSize(131_072),
        h -> h.reservedBytes(33),
        h -> h.reservedBytes(8),
        h -> h.schemaFormat(5),
        h -> h.schemaFormat(-1),
        h -> h.encoding(4),
        h -> h.encoding(2),
        h -> h.largestRoot(3),
        h -> h.magic(false).incrementalVacuum(1).pageCount(99).validFor(1));
  }

  @ParameterizedTest
  @MethodSource("oneWrongField")
  void aWrongFieldIsSetRightAndTheOthersAreKept(UnaryOperator<ImmutableFileHeader.Builder> damage)
      throws IOException {
    Sheets sheets = inUse(512, 0);
    Known known =
        (Known)
            infer(
                sheets.bytes(),
                damage.apply(sheets.header.toBuilder()).build(),
                Optional.of(MAP),
                false);
    assertThat(known.header().toBuilder().magic(true).fractions(true).build())
        .isEqualTo(sheets.header);
    assertThat(known.reconstructed()).isTrue();
    assertThat(known.unknownFields()).isEmpty();
    assertThat(known.versionSource()).isEmpty();
  }

  @Test
  void aLaterFormatIsAcceptedOnlyFromAWellFormedHeader() throws IOException {
    Sheets sheets = file(SCRIPT);
    FileHeader later = sheets.header.toBuilder().readVersion(3).writeVersion(3).build();
    assertThat(infer(sheets.bytes(), later)).isEqualTo(new HeaderInference.LaterFormat());
    assertThat(known(sheets, later.toBuilder().magic(false).build()).unknownFields())
        .containsExactly("journal_mode");
  }

  @ParameterizedTest
  @CsvSource({
    "3, 1, false, 1, true",
    "1, 3, false, 1, true",
    "2, 9, false, 1, true",
    "9, 9, true, 2, false"
  })
  void versionsThatMakeNoSenseGiveWayToWhetherThereIsAWal(
      int read, int write, boolean wal, int version, boolean unknown) throws IOException {
    Sheets sheets = file(SCRIPT);
    Known known =
        (Known)
            infer(
                sheets.bytes(),
                sheets.header.toBuilder().readVersion(read).writeVersion(write).build(),
                Optional.empty(),
                wal);
    assertThat(known.header())
        .isEqualTo(sheets.header.toBuilder().readVersion(version).writeVersion(version).build());
    assertThat(known.unknownFields()).isEqualTo(unknown ? List.of("journal_mode") : List.of());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theSchemaMapSuppliesWhatThePagesCannotTell(boolean wal) throws IOException {
    SchemaMap map = new SchemaMap(1, 3, 41, 42, wal, List.of());
    Known known =
        (Known)
            infer(
                file(SCRIPT).set(1, Sheet.ZEROED).bytes(),
                Sheets.NO_HEADER,
                Optional.of(map),
                false);
    assertThat(known.header())
        .extracting(
            FileHeader::encoding,
            FileHeader::userVersion,
            FileHeader::applicationId,
            FileHeader::readVersion)
        .containsExactly(3, 41, 42, wal ? 2 : 1);
    assertThat(known.unknownFields()).isEmpty();
    assertThat(known.versionSource()).contains(map);
  }

  @Test
  void nothingIsTakenFromAHeaderThatIsGarbageToItsEnd() throws IOException {
    Sheets sheets = inUse(512, 0).set(1, Sheet.ZEROED);
    Known known =
        known(
            sheets,
            sheets.header.toBuilder()
                .magic(false)
                .spareBytesZero(false)
                .schemaFormat(2)
                .encoding(2)
                .build());
    assertThat(known.header())
        .isEqualTo(
            sheets.header.toBuilder()
                .magic(false)
                .spareBytesZero(false)
                .userVersion(0)
                .applicationId(0)
                .defaultCacheSize(0)
                .libraryVersion(0)
                .firstTrunk(0)
                .freePages(0)
                .build());
    assertThat(known.unknownFields()).containsExactly("user_version", "application_id");
  }

  @Test
  void anOldSchemaFormatIsKeptAndAFreelistLongerThanTheFileIsNot() throws IOException {
    Sheets sheets = inUse(512, 0);
    assertThat(
            known(
                    sheets,
                    sheets.header.toBuilder().magic(false).schemaFormat(1).freePages(6).build())
                .header())
        .extracting(FileHeader::schemaFormat, FileHeader::firstTrunk, FileHeader::freePages)
        .containsExactly(1, 0, 0);
  }

  @Test
  void aPointerMapShowsAutoVacuumButNotItsMode() throws IOException {
    Sheets sheets = file("PRAGMA auto_vacuum = FULL;" + SCRIPT);
    FileHeader found =
        sheets.header.toBuilder().magic(false).largestRoot(3).incrementalVacuum(1).build();
    assertThat(known(sheets, found)).isEqualTo(new Known(found, true, List.of(), Optional.empty()));

    Known guessed = known(sheets, found.toBuilder().spareBytesZero(false).build());
    assertThat(guessed.header())
        .extracting(FileHeader::largestRoot, FileHeader::incrementalVacuum)
        .containsExactly(1, 0);
    assertThat(guessed.unknownFields()).contains("auto_vacuum");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "PRAGMA auto_vacuum = FULL;"})
  void aSoundHeaderOutlivesThePagesBehindIt(String pragma) throws IOException {
    Sheets sheets = file(pragma + SCRIPT);
    for (int page = 1; page <= sheets.count(); page++) {
      assertThat(known(sheets.set(page, Sheet.ZEROED), sheets.header))
          .isEqualTo(asFound(sheets.header));
    }
  }

  @Test
  void anImpossiblePageSizeIsRejectedWhenNoPageIsLeft() throws IOException {
    for (int size : new int[] {256, 768, 131_072}) {
      assertThat(infer(new byte[2048], Sheets.NEW_HEADER.toBuilder().pageSize(size).build()))
          .isEqualTo(new HeaderInference.Unreadable(false));
    }
  }

  @Test
  void theSchemaTellsTheEncodingWhateverTheHeaderSays() throws IOException {
    List<Charset> encodings = List.of(UTF_8, UTF_16LE, UTF_16BE);
    for (int real = 1; real <= 3; real++) {
      for (int said = 1; said <= 3; said++) {
        Known known =
            known(
                inEncoding(encodings.get(real - 1)),
                Sheets.NEW_HEADER.toBuilder().encoding(said).build());
        assertThat(known.header().encoding()).isEqualTo(real);
        assertThat(known.reconstructed()).isEqualTo(real != said);
      }
    }
  }

  @Test
  void theEncodingIsFoundAtTheFootOfADeepSchema() throws IOException {
    Sheets sheets = new Sheets(Sheets.NEW_HEADER);
    for (int page = 1; page <= 8; page++) {
      sheets.add(Sheet.interior(true, List.of(), page + 1));
    }
    sheets.add(inEncoding(UTF_16BE).get(1));
    assertThat(known(sheets, sheets.header).header().encoding()).isEqualTo(3);
  }

  @Test
  void withASchemaThatPointsToItselfTheHeadersEncodingStands() throws IOException {
    Sheets sheets = file(SCRIPT).set(1, Sheet.interior(true, List.of(), 1));
    assertThat(
            known(sheets, sheets.header.toBuilder().magic(false).encoding(2).build())
                .header()
                .encoding())
        .isEqualTo(2);
  }

  static Stream<Arguments> texts() {
    return Stream.of(
        Arguments.of(SqlValue.text("plain", UTF_8), 1),
        Arguments.of(SqlValue.text("plain", UTF_16LE), 2),
        Arguments.of(SqlValue.text("plain", UTF_16BE), 3),
        Arguments.of(SqlValue.text("a\0cdefghij", UTF_8), 1),
        Arguments.of(SqlValue.text("a\u4e2d\u6587\u5b57", UTF_16LE), 2),
        Arguments.of(SqlValue.text("a\u4e00", UTF_16BE), 3),
        Arguments.of(SqlValue.blob(new byte[20]), 1));
  }

  @ParameterizedTest
  @MethodSource("texts")
  void withNothingElseToGoByTheEncodingIsGuessedFromZeroBytesInText(SqlValue value, int encoding)
      throws IOException {
    assertThat(known(withoutSchema(value), Sheets.NO_HEADER).header().encoding())
        .isEqualTo(encoding);
  }

  @ParameterizedTest
  @ValueSource(ints = {198, 203, 599})
  void aLargeFileIsSampledAtItsStartAndAllOver(int page) throws IOException {
    Sheets sheets =
        new Sheets(Sheets.NEW_HEADER)
            .set(600, Sheet.ZEROED)
            .set(page, Sheet.leaf(true, List.of(Entry.of(1, "a"))));
    assertThat(known(sheets, Sheets.NO_HEADER).header().pageCount()).isEqualTo(600);
  }

  @Test
  void emptyAndUntidyPagesAreNoEvidenceOfADatabase() throws IOException {
    Sheets sheets =
        new Sheets(Sheets.NEW_HEADER)
            .set(2, Sheet.leaf(true, List.of()))
            .set(3, Sheet.leaf(true, List.of(Entry.of(1, "a"))).untidy(0));
    assertThat(infer(sheets.bytes(), Sheets.NO_HEADER))
        .isEqualTo(new HeaderInference.Unreadable(false));
  }

  @ParameterizedTest
  @CsvSource({"400, 0, true", "399, 0, false", "512, 13, true", "512, 14, false"})
  void enoughEvenlySpreadBytesLookEncrypted(int length, int extraZeros, boolean random)
      throws IOException {
    byte[] bytes = new byte[100 + length];
    for (int i = 0; i < length; i++) {
      bytes[100 + i] = (byte) (i <= extraZeros ? 0 : i);
    }
    assertThat(infer(bytes, Sheets.NO_HEADER)).isEqualTo(new HeaderInference.Unreadable(random));
  }

  @Test
  void randomPagesBehindAPlainHeaderLookEncryptedToo() throws IOException {
    byte[] bytes = new byte[4096];
    new Random(1).nextBytes(bytes);
    assertThat(infer(bytes, Sheets.NEW_HEADER)).isEqualTo(new HeaderInference.Unreadable(true));
  }

  @Test
  void aSchemaRowOfNoKnownTypeSaysNothingOfTheEncoding() throws IOException {
    Sheets sheets = file(SCRIPT).set(1, Sheet.leaf(true, List.of(Entry.of(1, "junk"))));
    FileHeader found = sheets.header.toBuilder().encoding(3).build();
    assertThat(known(sheets, found)).isEqualTo(asFound(found));
  }
}
