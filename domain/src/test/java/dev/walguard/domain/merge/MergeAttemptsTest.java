package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how the database is compared with the forensic copy that an earlier merge took. */
class MergeAttemptsTest extends RetiredWalTestBase {
  private static final Path COPY = Path.of("/tmp/copy");

  @BeforeEach
  void copyTheDatabase() throws IOException {
    create(TWO_TABLES);
    disk.write(disk.folder(COPY).resolve(CopyStore.MAIN), disk.read(db.main()));
  }

  private MergeAttempts.Progress progress() throws IOException {
    return app.get(MergeAttempts.class).progressSince(COPY, db.main());
  }

  @ParameterizedTest
  @CsvSource({
    "0, UNCHANGED",
    "-1, UNKNOWN",
    "1, UNKNOWN",
    "1048575, UNKNOWN",
    "1048576, MERGE_INSTALLED",
    "1114111, MERGE_INSTALLED",
    "1114112, UNKNOWN"
  })
  void onlyAMergesStepInTheSchemaCookieProvesThatItWasInstalled(
      int increase, MergeAttempts.Progress expected) throws Exception {
    Sheets sheets = world.sheets();
    sheets.header =
        sheets.header.toBuilder().schemaCookie(sheets.header.schemaCookie() + increase).build();
    world.save(sheets);

    assertThat(progress()).isEqualTo(expected);
  }

  @Test
  void aCopyThatIsGoneProvesNothing() throws Exception {
    disk.delete(COPY);

    assertThat(progress()).isEqualTo(MergeAttempts.Progress.UNKNOWN);
  }

  @Test
  void theCopysWalCountsAsPartOfItsContent() throws Exception {
    byte[] wal = wal(World.note("a"));
    disk.write(COPY.resolve(CopyStore.WAL), wal);
    assertThat(progress()).isEqualTo(MergeAttempts.Progress.WRITTEN_SINCE);

    backfill(wal, 0);
    assertThat(progress()).isEqualTo(MergeAttempts.Progress.UNCHANGED);
  }

  @Test
  void aDatabaseThatOnlyGrewWasWrittenTo() throws Exception {
    disk.truncate(db.main(), stamp().size() + Sheets.PAGE_SIZE);

    assertThat(progress()).isEqualTo(MergeAttempts.Progress.WRITTEN_SINCE);
  }

  @Test
  void aLargeDatabaseIsComparedToItsLastByte() throws Exception {
    int size = (1 << 20) + Sheets.PAGE_SIZE;
    disk.truncate(db.main(), size);
    disk.truncate(COPY.resolve(CopyStore.MAIN), size);
    assertThat(progress()).isEqualTo(MergeAttempts.Progress.UNCHANGED);

    disk.patch(db.main(), size - 1, new byte[] {1});
    assertThat(progress()).isEqualTo(MergeAttempts.Progress.WRITTEN_SINCE);
  }
}
