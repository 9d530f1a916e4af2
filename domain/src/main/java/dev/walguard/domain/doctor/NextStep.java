package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the command that should follow a diagnosis when there is nothing to rescue. */
final class NextStep {
  private NextStep() {}

  static Optional<String> after(
      DatabaseFiles db, List<Finding> findings, boolean hasBackup, ContentCheck.Result content) {
    if (content.nextCommand().isPresent()) {
      return content.nextCommand();
    }
    Set<Finding.Remedy> remedies =
        findings.stream()
            .filter(Finding::isProblem)
            .map(Finding::remedy)
            .filter(remedy -> remedy != Finding.Remedy.NONE)
            .collect(Collectors.toSet());
    if (!remedies.isEmpty()) {
      return Optional.of(
          remedies.equals(Set.of(Finding.Remedy.LOSSLESS))
              ? MessageText.command("repair", db.main())
              : MessageText.command("repair", db.main(), "--dry-run"));
    }
    boolean gone =
        findings.stream()
            .anyMatch(
                finding ->
                    finding.isProblem()
                        && Set.of(
                                Finding.Kind.EMPTY,
                                Finding.Kind.MISSING,
                                Finding.Kind.NOT_A_DATABASE,
                                Finding.Kind.ENCRYPTED)
                            .contains(finding.kind()));
    return (gone || content.beyondRepair()) && hasBackup
        ? Optional.of(MessageText.command("restore", db.main()))
        : Optional.empty();
  }
}
