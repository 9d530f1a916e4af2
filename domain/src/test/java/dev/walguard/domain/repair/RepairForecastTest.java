package dev.walguard.domain.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Account;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableAccount;
import dev.walguard.model.TableAccount;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests how a trial repair changes the remedies that a diagnosis promises. */
class RepairForecastTest {
  private static final Finding STALE = Finding.damage(Finding.Kind.INDEX, "by_body", "stale", true);
  private static final Finding LOST = Finding.damage(Finding.Kind.TABLE, "notes", "lost", false);
  private static final Finding LINKED = Finding.problem(Finding.Kind.HARD_LINKED, "linked");
  private static final List<Finding> ALL = List.of(STALE, LOST, LINKED);
  private static final Optional<Path> BACKUP = Optional.of(Path.of("/backup"));

  private static ImmutableAccount account(long rowsLost, long rowsInBackup) {
    return ImmutableAccount.builder()
        .rowsBack(8)
        .addTables(
            TableAccount.untouched("tags", 0).build(),
            TableAccount.untouched("notes", 8)
                .rowsLost(rowsLost)
                .rowsInBackup(rowsInBackup)
                .build())
        .build();
  }

  @Test
  void aLosslessTrialMakesAllRepairableDamageLossless() {
    RepairForecast forecast = RepairForecast.ofAccount(ALL, account(0, 0), BACKUP);

    assertThat(forecast.findings())
        .containsExactly(STALE, Finding.damage(Finding.Kind.TABLE, "notes", "lost", true), LINKED);
    assertThat(forecast.backup()).isEmpty();
    assertThat(forecast.fails()).isFalse();
  }

  @Test
  void anExpectedLossKeepsTheFindingsAndNamesABackupWithTheRows() {
    assertThat(RepairForecast.ofAccount(ALL, account(2, 1), BACKUP))
        .isEqualTo(new RepairForecast(ALL, BACKUP, false));
  }

  @Test
  void anUnexpectedLossMakesTheDamageLossyAndIsDescribed() {
    Account account = account(2, 0).withLostObjects("view recent").withDoubts("A doubt.");

    assertThat(RepairForecast.ofAccount(List.of(STALE, LINKED), account, BACKUP).findings())
        .containsExactly(
            Finding.damage(Finding.Kind.INDEX, "by_body", "stale", false),
            LINKED,
            Finding.note(
                Finding.Kind.TABLE,
                "Repair was tried on a copy. Table notes: 8 rows back, 2 lost. Lost: view recent. A doubt."));
  }

  @Test
  void aRefusedTrialPromisesNoRemedy() {
    RepairForecast forecast = RepairForecast.ofRefusal(ALL, new Refusal(Cause.CORRUPT, "Why."));

    assertThat(forecast.fails()).isTrue();
    assertThat(forecast.findings()).extracting(Finding::remedy).containsOnly(Finding.Remedy.NONE);
    assertThat(forecast.findings())
        .extracting(Finding::message)
        .containsExactly(
            "stale", "lost", "linked", "Repair was tried on a copy, and will not help. Why.");
  }

  @Test
  void withoutATrialNothingIsPromisedToBeLossless() {
    RepairForecast forecast = RepairForecast.unknown(ALL, "no space");

    assertThat(forecast.fails()).isFalse();
    assertThat(forecast.findings())
        .extracting(Finding::message, Finding::remedy)
        .containsExactly(
            tuple("stale", Finding.Remedy.UNKNOWN),
            tuple("lost", Finding.Remedy.LOSSY),
            tuple("linked", Finding.Remedy.NONE),
            tuple("Could not try the repair on a copy: no space", Finding.Remedy.NONE));
  }
}
