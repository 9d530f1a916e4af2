package dev.walguard.domain.repair;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Account;
import dev.walguard.model.Finding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a repair will do, as shown by running it on a copy. Examining the damage is not enough,
 * because one step often reveals the need for another.
 *
 * @param findings the diagnosis, with the remedies that the trial run has confirmed
 * @param backup a backup that has rows which the repair would lose
 * @param fails whether the repair fails or is refused
 */
public record RepairForecast(List<Finding> findings, Optional<Path> backup, boolean fails) {

  /** The forecast after a repair of a copy has ended with this account. */
  public static RepairForecast ofAccount(
      List<Finding> findings, Account account, Optional<Path> newestBackup) {
    return new RepairForecast(
        withConfirmedRemedies(findings, account),
        newestBackup.filter(
            unused -> account.tables().stream().anyMatch(table -> table.rowsInBackup() > 0)),
        /* fails= */ false);
  }

  /** The forecast after a repair of a copy has failed or was refused. */
  public static RepairForecast ofRefusal(List<Finding> findings, Refusal refusal) {
    return new RepairForecast(
        withNote(
            withRemedy(findings, unused -> Finding.Remedy.NONE),
            "Repair was tried on a copy, and will not help. " + refusal.explanation()),
        Optional.empty(),
        /* fails= */ true);
  }

  /**
   * The forecast when the repair could not be tried. No finding is then promised to be lossless.
   */
  public static RepairForecast unknown(List<Finding> findings, String why) {
    List<Finding> unsure =
        withRemedy(
            findings,
            finding ->
                finding.remedy() == Finding.Remedy.LOSSY
                    ? Finding.Remedy.LOSSY
                    : Finding.Remedy.UNKNOWN);
    return new RepairForecast(
        withNote(unsure, "Could not try the repair on a copy: " + why),
        Optional.empty(),
        /* fails= */ false);
  }

  private static List<Finding> withConfirmedRemedies(List<Finding> findings, Account account) {
    if (account.lossless()) {
      return withRemedy(findings, unused -> Finding.Remedy.LOSSLESS);
    }
    if (findings.stream().anyMatch(finding -> finding.remedy() == Finding.Remedy.LOSSY)) {
      return findings;
    }
    // The loss showed only during the repair, and no single finding accounts for it.
    List<String> losses = new ArrayList<>();
    account.tables().stream()
        .filter(table -> !table.whole())
        .forEach(
            table ->
                losses.add("Table " + table.table() + ": " + MessageText.account(table) + "."));
    account.lostObjects().forEach(object -> losses.add("Lost: " + object + "."));
    losses.addAll(account.doubts());
    List<Finding> lossy = new ArrayList<>(withRemedy(findings, unused -> Finding.Remedy.LOSSY));
    lossy.add(
        Finding.note(
            Finding.Kind.TABLE, "Repair was tried on a copy. " + String.join(" ", losses)));
    return lossy;
  }

  private static List<Finding> withRemedy(
      List<Finding> findings, Function<Finding, Finding.Remedy> remedy) {
    return findings.stream()
        .map(
            finding ->
                finding.remedy() == Finding.Remedy.NONE
                    ? finding
                    : new Finding(
                        finding.severity(),
                        finding.kind(),
                        finding.object(),
                        finding.message(),
                        remedy.apply(finding)))
        .toList();
  }

  private static List<Finding> withNote(List<Finding> findings, String note) {
    return Stream.concat(findings.stream(), Stream.of(Finding.note(Finding.Kind.UNCHECKED, note)))
        .toList();
  }
}
