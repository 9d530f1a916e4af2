package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.BitSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the refusal to open a database whose WAL or journal SQLite would delete. */
class StrandedSidecarsTest extends RetiredWalFixture {
  private String reason() throws IOException {
    return app.get(StrandedSidecars.class).find(db).map(Refusal::explanation).orElse("none");
  }

  private void writeJournal(byte[] content, int page) throws IOException {
    BitSet pages = new BitSet();
    pages.set(page);
    disk.write(
        db.journal(), FakeFormats.journal(false, new ArrayBytes(content), Sheets.PAGE_SIZE, pages));
  }

  @Test
  void aWalIsStrandedUnlessItsMainFileIsADatabase() throws Exception {
    world.outsideCrashesAfter(World.note("a"));
    assertThat(reason()).isEqualTo("none");
    disk.write(db.main(), new byte[Sheets.PAGE_SIZE]);
    assertThat(reason())
        .startsWith("/data/app.db has no SQLite header, and /data/app.db-wal beside");
    disk.truncate(db.main(), 0);
    assertThat(reason()).startsWith("/data/app.db is empty");
    delete("main");
    assertThat(reason()).startsWith("/data/app.db is missing");
  }

  @ParameterizedTest
  @CsvSource({"1, 512, true", "1, 0, false", "1, 513, false", "2, 512, false"})
  void aJournalsFirstPageMakesAFileOfWholePagesSafeToOpen(int page, int size, boolean safe)
      throws Exception {
    writeJournal(disk.read(db.main()), page);
    disk.write(db.main(), new byte[size]);
    assertThat(reason()).contains(safe ? "none" : "app.db-journal beside it");
  }

  @Test
  void aWalsFirstPageMakesAFileWithoutAHeaderSafeToOpen() throws Exception {
    world.outsideCrashesAfter("CREATE TABLE tags(name TEXT)");
    disk.patch(db.main(), 0, new byte[100]);
    assertThat(reason()).isEqualTo("none");
  }

  @Test
  void aJournalOfAnEmptyDatabaseHoldsNoData() throws Exception {
    writeJournal(new byte[0], 1);
    delete("main");
    assertThat(reason()).isEqualTo("none");
  }

  @Test
  void aJournalThatCannotBeReadCountsAsHoldingData() throws Exception {
    writeJournal(disk.read(db.main()), 1);
    disk.chmod(db.journal(), false, false);
    disk.write(db.main(), new byte[Sheets.PAGE_SIZE]);
    assertThat(reason()).contains("app.db-journal beside it");
  }

  @Test
  void aDatabaseThatIsBeingCreatedIsNotRefused() throws Exception {
    writeJournal(disk.read(db.main()), 2);
    disk.truncate(db.main(), 0);
    gateway.open(db.main(), true).tryLock(LockRange.RESERVED, OpenFile.Lock.WRITE);
    assertThat(reason()).isEqualTo("none");
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void filesThatChangeDuringTheCheckAreNotRefused(boolean mainFileChanges) throws Exception {
    world.outsideCrashesAfter(World.note("a"));
    disk.truncate(db.main(), 0);
    app.program.before(
        "HeaderReader.database", 1, mainFileChanges ? this::renameOver : () -> delete("wal"));
    assertThat(reason()).isEqualTo("none");
  }
}
