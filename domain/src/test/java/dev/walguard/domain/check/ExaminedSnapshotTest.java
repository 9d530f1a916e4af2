package dev.walguard.domain.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Rung;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests what an examined copy says about its database, and when it refuses a repair. */
class ExaminedSnapshotTest extends SnapshotCase {
  private static final String MAGIC = "SQLite format 3\0";

  /** Returns a database that starts with SQLite's text, which the fake files lack. */
  private String databaseWithMagic() throws IOException {
    Sheets sheets = Tables.of(World.NOTES + World.notes(1, 3)).sheets();
    stub(
        "PageFiles.header",
        call ->
            MAGIC.equals(
                    new String(
                        ((Bytes) call.arguments().get(0)).read(0, MAGIC.length()), ISO_8859_1))
                ? sheets.header
                : call.proceed());
    stub(
        "IntegrityChecker.inspect",
        call -> new IntegrityChecker.Inspection(List.of(), List.of(), false));
    return MAGIC + new String(sheets.bytes(), ISO_8859_1).substring(MAGIC.length());
  }

  private void write(String content) throws IOException {
    disk.write(db.main(), content.getBytes(ISO_8859_1));
  }

  private static List<String> doubts(ExaminedSnapshot examined) throws Exception {
    ExaminedSnapshot.RepairInput input = examined.handOver(RecoverySources.NONE);
    input.assessment().close();
    return input.doubts();
  }

  @Test
  void soundDatabaseNeedsNothing() throws Exception {
    notes(3);
    examine(
        examined -> {
          assertThat(examined.healthy()).isTrue();
          assertThat(examined.empty()).isFalse();
          assertThat(examined.hasNoTables()).isFalse();
          assertThat(examined.losesRows()).isFalse();
          assertThat(examined.mainFileAlone()).isFalse();
          assertThat(examined.rows()).isEqualTo(3);
          assertThat(examined.nextCommand(NEW)).isEmpty();
        });
  }

  @Test
  void databaseWithoutTablesIsNotAnEmptyFile() throws Exception {
    world.create("PRAGMA user_version = 1");
    examine(examined -> assertThat(examined.hasNoTables()).isTrue());
    write("");
    examine(
        examined ->
            assertThat(List.of(examined.empty(), examined.hasNoTables()))
                .containsExactly(true, false));
  }

  @Test
  void backupBesideAnotherFilesWalIsExaminedAlone() throws Exception {
    world.create(World.WAL + World.NOTES + World.notes(1, 12));
    world.outsideCrashesAfter(World.notes(13, 13));
    world.create(World.WAL + World.NOTES + World.notes(1, 3));
    examine(
        examined -> {
          assertThat(examined.mainFileAlone()).isTrue();
          assertThat(examined.findings())
              .extracting(Finding::kind, Finding::remedy)
              .containsExactly(tuple(Finding.Kind.STALE_WAL, Finding.Remedy.LOSSLESS));
        });
  }

  @Test
  void walIsKeptIfTheFileIsDamagedWithoutItToo() throws Exception {
    world.create(World.WAL + World.NOTES + World.notes(1, 12));
    world.outsideCrashesAfter("UPDATE notes SET body = 'new' WHERE id = 12");
    zeroLeaf("notes", 1);
    examine(
        examined ->
            assertThat(examined.findings())
                .extracting(Finding::kind)
                .containsExactly(Finding.Kind.TABLE));
  }

  @ParameterizedTest
  @CsvSource({
    "100, 0, 'prefix of 100 bytes, so'",
    "100, 7, 'is followed by 7 bytes, so'",
    "512, 0, 'prefix of 512 bytes, so'"
  })
  void databaseBehindAPrefixIsExtractedButNeverRepairedInPlace(int before, int after, String words)
      throws Exception {
    write("x".repeat(before) + databaseWithMagic() + "x".repeat(after));
    String recover = RepairErrors.recoverCommand(db.main(), NEW);
    examine(
        examined -> {
          assertThat(examined.findings()).singleElement().asString().contains(words);
          assertThat(examined.rows()).isEqualTo(3);
          assertThat(examined.nextCommand(NEW)).contains(recover);
          assertThat(
                  World.assertRefused(
                      Cause.CORRUPT, () -> examined.refuseUnlessRepairableInPlace(NEW)))
              .hasMessageContaining(recover);
          assertThat(doubts(examined)).isEmpty();
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void archiveIsLeftToItsOwnToolEvenIfTheDatabaseShowsInIt(boolean shows) throws Exception {
    write("PK\3\4" + (shows ? databaseWithMagic() : "x".repeat(1024)));
    examine(
        examined -> {
          assertThat(examined.findings()).singleElement().asString().contains("a zip archive");
          assertThat(examined.nextCommand(NEW).orElseThrow()).contains("unzip");
          World.assertRefused(Cause.CORRUPT, () -> examined.refuseUnlessRepairableInPlace(NEW));
        });
  }

  @Test
  void databaseWhoseStartLooksLikeAnArchiveIsStillADatabase() throws Exception {
    notes(3);
    disk.patch(db.main(), 0, "PK\3\4".getBytes(ISO_8859_1));
    examine(
        examined ->
            assertThat(examined.findings())
                .extracting(Finding::kind)
                .containsExactly(Finding.Kind.HEADER));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void convertedLineEndsAreReversedWithDoubtIfBytesAreMissing(int missing) throws Exception {
    String converted =
        new StringBuilder(databaseWithMagic())
            .replace(300, 303, "\n\n\n")
            .toString()
            .replace("\n", "\r\n");
    write(converted.substring(0, converted.length() - missing));
    examine(
        examined -> {
          assertThat(examined.findings().get(0).message()).contains("converted from LF to CR LF");
          assertThat(doubts(examined)).hasSize(missing);
        });
  }

  @Test
  void reservedBytesOfAnUnknownExtensionForbidARepairInPlace() throws Exception {
    notesWithReservedBytes(4);
    examine(examined -> assertThat(examined.spoilsReservedBytes()).isFalse());
    sqliteSays(IntegrityChecker.Topic.INDEX, "by_body", "wrong # of entries");
    examine(
        examined -> {
          assertThat(examined.nextCommand(NEW))
              .contains(RepairErrors.recoverForPlainSqliteCommand(db.main(), NEW));
          World.assertRefused(
              Cause.MISSING_EXTENSION, () -> examined.refuseUnlessRepairableInPlace(NEW));
        });
  }

  @Test
  void unreadableBackupStopsARepairOnlyIfRowsAreToBeFilledFromIt() throws Exception {
    lostLeaf();
    disk.write(NEW, new byte[2048]);
    examine(
        examined -> {
          World.assertRefused(
              Cause.CORRUPT, () -> examined.handOver(backupAt(NEW, /* fill= */ true)));
          try (DamageAssessment assessment =
              examined.handOver(backupAt(NEW, /* fill= */ false)).assessment()) {
            assertThat(assessment.rungs).containsExactly(Rung.SALVAGE);
          }
        });
  }

  private static RecoverySources backupAt(Path file, boolean fill) {
    return new RecoverySources(
        Optional.empty(), List.of(), Optional.of(file), fill, /* hasWal= */ false);
  }
}
