package dev.walguard.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelTest {
  private static final Path DATABASE = Path.of("/a.db");
  private static final ImmutableTableAccount TABLE = TableAccount.untouched("t", 3).build();

  private static Holder holder(Holder.Role role, boolean retired, boolean own) {
    return new Holder(7, "gateway", own, true, role, retired, Optional.empty(), DATABASE);
  }

  private static TableMerge merge(long conflicts) {
    return new TableMerge("t", 1, 1, 1, conflicts, Optional.empty(), List.of());
  }

  @Test
  void codesAreTheNamesInLowerCase() {
    assertThat(
            List.of(
                Cause.DELETED_WAL.code(),
                Event.Type.CAPTURE_FAILED.code(),
                Finding.Kind.FTS_INDEX.code(),
                Rung.MEND_HEADER.code()))
        .containsExactly("deleted_wal", "capture_failed", "fts_index", "mend_header");
    assertThat(Cause.ofCode("disk_full")).contains(Cause.DISK_FULL);
    assertThat(Cause.ofCode("DISK_FULL")).isEmpty();
  }

  @Test
  void aTableIsWholeWithRebuiltRowsButNotWithDoubtfulOlderOrLostOnes() {
    assertThat(TABLE.withRowsRebuilt(2).whole()).isTrue();
    assertThat(
            List.of(
                TABLE.withRowsSetAside(1),
                TABLE.withRowsLost(1),
                TABLE.withRowsFromBackup(1),
                TABLE.withLostRanges("1..2")))
        .noneMatch(TableAccount::whole);
  }

  @Test
  void anyLossOrDoubtNeedsConsent() {
    ImmutableAccount account =
        ImmutableAccount.builder()
            .rowsBack(3)
            .addTables(TABLE)
            .addUnknownHeaderFields("user_version")
            .build();

    assertThat(account.lossless()).isTrue();
    assertThat(
            List.of(
                account.withTables(TABLE, TABLE.withRowsLost(1)),
                account.withLostObjects("v"),
                account.withDoubts("Perhaps.")))
        .noneMatch(Account::lossless);
  }

  @ParameterizedTest
  @CsvSource({
    ", true, true",
    "CORRUPT, false, true",
    "DELETED_WAL, false, false",
    "REPLACED, false, false"
  })
  void readsGoOnInACorruptDatabaseAndStopInARetiredOne(
      Cause halt, boolean writable, boolean readable) {
    DatabaseState state = new DatabaseState(Optional.ofNullable(halt), Optional.empty(), List.of());

    assertThat(state.writable()).isEqualTo(writable);
    assertThat(state.readable()).isEqualTo(readable);
  }

  @Test
  void notesAloneLeaveADatabaseHealthy() {
    Finding note = Finding.note(Finding.Kind.UNCHECKED, "Could not look.");
    Finding problem = Finding.problem(Finding.Kind.MISSING, "It is gone.");
    ImmutableDiagnosis diagnosis =
        ImmutableDiagnosis.builder()
            .database(DATABASE)
            .holders(
                ImmutableHolders.builder()
                    .database(DATABASE)
                    .unseenHolder(false)
                    .unseenSplit(false)
                    .build())
            .size(0)
            .walSize(0)
            .walMode(false)
            .checked(false)
            .addFindings(note)
            .build();

    assertThat(diagnosis.healthy()).isTrue();
    assertThat(diagnosis.withFindings(problem, note).healthy()).isFalse();
    assertThat(List.of(problem, note))
        .extracting(Finding::remedy)
        .containsOnly(Finding.Remedy.NONE);
  }

  @Test
  void damageNamesItsObjectIfItHasOneAndWhatMendingCosts() {
    assertThat(
            List.of(
                Finding.damage(Finding.Kind.INDEX, "i", "", true),
                Finding.damage(Finding.Kind.HEADER, "", "", false)))
        .extracting(Finding::isProblem, Finding::object, Finding::remedy)
        .containsExactly(
            tuple(true, Optional.of("i"), Finding.Remedy.LOSSLESS),
            tuple(true, Optional.empty(), Finding.Remedy.LOSSY));
  }

  @Test
  void aHolderIsNamedByItsCommandUnlessItIsThisProcess() {
    assertThat(holder(Holder.Role.MAIN, false, false).process()).isEqualTo("pid 7 (gateway)");
    assertThat(holder(Holder.Role.MAIN, false, true).process()).isEqualTo("pid 7 (this process)");
  }

  @Test
  void retiredSidecarsAreNeitherLiveOnesNorTheMainFile() {
    Holder wal = holder(Holder.Role.WAL, true, false);
    Holder shm = holder(Holder.Role.SHM, true, false);
    Holders holders =
        ImmutableHolders.builder()
            .database(DATABASE)
            .unseenHolder(false)
            .unseenSplit(false)
            .addHolders(
                holder(Holder.Role.MAIN, true, false),
                wal,
                holder(Holder.Role.WAL, false, false),
                shm)
            .build();

    assertThat(holders.retiredSidecars()).containsExactly(wal, shm);
  }

  @Test
  void aRescuedGenerationIsCertainWithoutConflictsAndDoubts() {
    ImmutableRescuedGeneration merged =
        RescuedGeneration.of("g", 2, RescuedGeneration.Action.MERGED).addTables(merge(0)).build();

    assertThat(merged.certain()).isTrue();
    assertThat(merged.withTables(merge(0), merge(1)).certain()).isFalse();
    assertThat(merged.withDoubts("Perhaps.").certain()).isFalse();
  }

  @Test
  void byDefaultAJobIsRealPatientAndLosesNothing() {
    RepairOptions repair = RepairOptions.defaults();
    RescueOptions rescue = RescueOptions.defaults();

    assertThat(
            List.of(
                repair.acceptLoss(),
                repair.dryRun(),
                repair.force(),
                repair.progress().cancelled(),
                rescue.discard()))
        .containsOnly(false);
    assertThat(repair.lockWait()).isEqualTo(Duration.ofMinutes(1));
    assertThat(repair.keepBackups()).isEqualTo(7);
    assertThat(rescue.waitForHolders()).isTrue();
    assertThat(rescue.job()).isEqualTo(repair);
  }

  @Test
  void optionsGoDownToOneBackupNoHeadroomAndNoWaitButNoFurther() {
    ImmutableRepairOptions least =
        RepairOptions.builder().keepBackups(1).headroom(0).lockWait(Duration.ZERO).build();

    assertThatThrownBy(() -> least.withKeepBackups(0)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> least.withHeadroom(-1)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> least.withLockWait(Duration.ofNanos(-1)))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
