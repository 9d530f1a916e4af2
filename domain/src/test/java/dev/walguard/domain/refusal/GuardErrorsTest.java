package dev.walguard.domain.refusal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.model.Setback;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GuardErrorsTest {
  private static final DatabaseFiles DATABASE = new DatabaseFiles(Path.of("/srv/a.db"));
  private static final String RESCUE = "walguard rescue /srv/a.db";
  private static final String DOCTOR = "walguard doctor /srv/a.db";
  private static final Holder WAL = holder(7, Holder.Role.WAL);
  private static final Holder SHM = holder(7, Holder.Role.SHM);

  private static Holder holder(long pid, Holder.Role role) {
    return new Holder(pid, "gateway", false, true, role, true, Optional.empty(), Path.of("fd"));
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        Arguments.of(
            GuardErrors.retiredSidecarHeld(DATABASE, List.of(SHM, WAL)),
            Cause.DELETED_WAL,
            "pid 7 (gateway) still holds a deleted /srv/a.db-wal.",
            "Do not stop pid 7 (gateway) yet, because it may have the only copy of them. To save them, run: "
                + RESCUE),
        Arguments.of(
            GuardErrors.retiredSidecarHeld(DATABASE, List.of(SHM, holder(8, Holder.Role.SHM))),
            Cause.DELETED_WAL,
            "pid 7 (gateway) and pid 8 (gateway)",
            RESCUE),
        Arguments.of(
            GuardErrors.hiddenHolderOfDeletedWal(DATABASE),
            Cause.DELETED_WAL,
            "uses /srv/a.db in WAL mode",
            "outside any container: " + RESCUE),
        Arguments.of(
            GuardErrors.walOfReplacedFile(DATABASE, List.of(WAL)),
            Cause.REPLACED,
            "/srv/a.db was replaced underneath pid 7",
            DOCTOR),
        Arguments.of(
            GuardErrors.secondName(DATABASE, new DatabaseFiles(Path.of("/b.db"))),
            Cause.DELETED_WAL,
            "/srv/a.db is another name for /b.db",
            "Use one name for the database in every program."));
  }

  static Stream<Arguments> furtherRefusals() {
    return Stream.of(
        Arguments.of(
            GuardErrors.strandedSidecar(DATABASE, "is empty", DATABASE.wal()),
            Cause.CORRUPT,
            "/srv/a.db is empty, and /srv/a.db-wal beside it",
            DOCTOR),
        Arguments.of(
            GuardErrors.unprotected(DATABASE, "no locks"),
            Cause.IO,
            "/srv/a.db cannot be protected here: no locks.",
            "read-only."),
        Arguments.of(
            GuardErrors.unwritable("Run: fix"),
            Cause.READ_ONLY,
            "Nothing was opened.",
            "read-only. Run: fix"),
        Arguments.of(
            GuardErrors.cannotHeal(DATABASE, "another wrote"),
            Cause.DELETED_WAL,
            "cannot be put back: another wrote.",
            RESCUE),
        Arguments.of(
            GuardErrors.lostWhileOpening(DATABASE),
            Cause.DELETED_WAL,
            "/srv/a.db-wal was deleted",
            "open the database again, or restart the application."),
        Arguments.of(
            GuardErrors.lockLost(DATABASE),
            Cause.LOCKED,
            "Nothing was committed.",
            "only through walguard or SQLite."),
        Arguments.of(GuardErrors.corrupt(DATABASE), Cause.CORRUPT, "damage in /srv/a.db", DOCTOR));
  }

  @ParameterizedTest
  @MethodSource({"refusals", "furtherRefusals"})
  void aRefusalSaysItsCauseWhatHappenedAndWhatToDo(
      Refusal refusal, Cause cause, String happened, String next) {
    assertThat(refusal)
        .hasMessage("[" + cause.code() + "] " + refusal.explanation())
        .hasMessageContaining(happened)
        .hasMessageEndingWith(next);
    assertThat(refusal.kind()).isEqualTo(cause);
    assertThat(refusal.setback()).isEqualTo(Setback.REFUSED);
    assertThat(refusal.retryable()).isFalse();
    assertThat(Classifier.classify(refusal.getMessage()).cause()).isEqualTo(cause);
  }

  @Test
  void aHealThatMustWaitIsRetryableEvenForThoseWhoGetOnlyItsText() {
    Refusal refusal = GuardErrors.cannotHealYet(DATABASE, "a reader is in the way");

    assertThat(refusal).hasMessageContaining("cannot be put back yet: a reader is in the way.");
    assertThat(refusal.retryable()).isTrue();
    assertThat(Classifier.classify(refusal.getMessage()).retryable()).isTrue();
  }

  @Test
  void aPathThatIsNoDatabaseFileIsBadInput() {
    assertThat(List.of(GuardErrors.notAFile(DATABASE), GuardErrors.noSuchFile(DATABASE.main())))
        .extracting(Refusal::setback, Refusal::retryable, Refusal::explanation)
        .containsExactly(
            tuple(
                Setback.BAD_INPUT,
                false,
                "/srv/a.db is not a regular file. Name the database file itself."),
            tuple(Setback.BAD_INPUT, false, "/srv/a.db does not exist."));
  }

  @Test
  void aFailureKeepsWhatTheSystemSaid() {
    IOException denied = new AccessDeniedException("/srv");
    Refusal look = GuardErrors.couldNotCheck(DATABASE.main(), denied);
    Refusal capture = GuardErrors.captureFailed(DATABASE, Cause.READ_ONLY, denied);

    for (Refusal refusal : List.of(look, capture)) {
      assertThat(refusal)
          .hasMessageStartingWith("[read_only] ")
          .hasMessageContaining("(/srv: permission denied)")
          .hasCause(denied);
      assertThat(refusal.setback()).isEqualTo(Setback.FAILED);
    }
    assertThat(look).hasMessageEndingWith(DOCTOR);
    assertThat(capture).hasMessageContaining("Make /srv/a.db.walguard writable");
  }

  @Test
  void theShmIsNamedOnlyIfNoWalIsHeld() {
    assertThat(GuardErrors.retiredSidecarHeld(DATABASE, List.of(SHM)))
        .hasMessageContaining("deleted /srv/a.db-shm.");
    assertThat(GuardErrors.retiredSidecarHeld(DATABASE, List.of(WAL)))
        .hasMessageContaining("deleted /srv/a.db-wal.");
  }

  @Test
  void theNextCommandCanBePastedIntoAShell() {
    assertThat(GuardErrors.corrupt(new DatabaseFiles(Path.of("/my data/a.db"))))
        .hasMessageEndingWith("run: walguard doctor '/my data/a.db'");
  }

  @Test
  void onlyAFailureAfterTheCommitLeavesTheWriteInDoubt() throws Exception {
    IOException broken = new IOException("broken");
    assertThat(GuardErrors.couldNotCheck(DATABASE.main(), broken).inDoubt()).isFalse();
    assertThat(GuardErrors.couldNotCheckAfterCommit(DATABASE.main(), broken).inDoubt()).isTrue();
  }

  @Test
  void theWarningAboutASecondShmNamesTheDatabase() throws Exception {
    assertThat(GuardErrors.secondShmWarning(DATABASE))
        .startsWith("The -shm of /srv/a.db was deleted");
  }
}
