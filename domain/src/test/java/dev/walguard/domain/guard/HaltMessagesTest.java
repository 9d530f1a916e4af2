package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the refusal of a halted guard says whether the data is safe, and what to do next. */
class HaltMessagesTest extends RetiredWalFixture {
  private static final String RESCUE = "run: walguard rescue /data/app.db";

  private String message() {
    return app.state().message().orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm"})
  void aHealIsOfferedWhileNobodyElseHasWritten(String lost) throws Exception {
    guarded("a");
    delete(lost);

    assertThat(message()).contains(path(lost) + " was deleted", "call heal()").endsWith(RESCUE);
  }

  @Test
  void aRestartIsOfferedIfNoLinkKeepsTheWal() throws Exception {
    app.program.fail("SidecarLinkStore.createLinks", broken);
    guarded("a");
    world.deleteSidecars();

    assertThat(message()).contains("To carry on, restart the application").endsWith(RESCUE);
  }

  @Test
  void aHealIsNotOfferedIfTheLinksCannotBeListed() throws Exception {
    guarded("a");
    world.deleteSidecars();
    app.program.fail("SidecarLinkStore.list", broken);

    assertThat(message()).doesNotContain("heal");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyARescueIsOfferedOnceAnotherProgramHasWritten(boolean toMainFile) throws Exception {
    guarded("a");
    world.deleteSidecars();
    if (toMainFile) {
      disk.patch(db.main(), 0, backup());
    } else {
      connect(other, "b");
    }

    assertThat(message())
        .endsWith("Close its connections (or stop the application), then " + RESCUE);
  }

  @Test
  void aWalThatWasTruncatedAndDeletedMayHaveLostCommits() throws Exception {
    guarded("a", "b");
    disk.truncate(db.wal(), 700);
    world.deleteSidecars();

    assertThat(message()).contains("recent commits may be lost").endsWith(RESCUE);
  }

  @Test
  void aDamagedWalThatCannotBeSavedMustStayOpen() throws Exception {
    guarded("a", "b");
    disk.truncate(db.wal(), 700);
    app.program.fail("CaptureStore.save", broken);

    assertThat(message())
        .contains("truncated or overwritten", "The rest of it could not be saved", "--work-dir");
  }

  @Test
  void aDeletedDatabaseCanBePutBack() throws Exception {
    guarded("a");
    delete("main");

    assertThat(message())
        .endsWith(
            "To put it back, close its connections (or stop the application), then " + RESCUE);
    assertThat(app.events.get(0).message())
        .isEqualTo(
            "Saved the deleted, moved or replaced database /data/app.db in %s.",
            captures().get(0).folder());
  }

  @Test
  void theCopyOfADatabaseThatWasDeletedWithItsFolderSaysWhenItExpires() throws Exception {
    guarded("a");
    disk.delete(db.folder());

    assertThat(message()).contains(" until 2026-01-31. ", "WALGUARD_HOME=");
  }

  @Test
  void aReplacedDatabaseIsLeftToTheDoctor() throws Exception {
    guarded("a");
    renameOver();

    assertThat(message())
        .contains("The whole database is saved in")
        .endsWith("run: walguard doctor /data/app.db");
  }

  @Test
  void onlyTheWalOfAnOverwrittenDatabaseIsSaidToBeSaved() throws Exception {
    guarded("a");
    disk.write(db.main(), backup());

    assertThat(message())
        .contains("The commits in its WAL are saved in " + captures().get(0).folder());
  }

  @ParameterizedTest
  @CsvSource({"false, /data/moved.db", "true, /data/app.db"})
  void aMovedDatabaseIsExaminedInItsNewPlaceUnlessItWasReplaced(boolean replaced, String examined)
      throws Exception {
    guarded();
    disk.rename(db.main(), Path.of("/data/moved.db"));
    if (replaced) {
      renameOver();
    }

    assertThat(message())
        .contains("was moved to /data/moved.db")
        .endsWith("run: walguard doctor " + examined);
    assertThat(captures()).isEmpty();
  }
}
