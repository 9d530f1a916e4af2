package dev.walguard.domain.check;

import dev.walguard.domain.salvage.VersionDifferences;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.IntegrityChecker;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides whether damage is of a kind that further writes could spread. A broken constraint, a
 * damaged full-text index and a wrong page checksum or hash are not.
 */
public final class StructuralDamage {
  private static final Set<Finding.Kind> HARMLESS_TO_WRITES =
      Set.of(
          Finding.Kind.FTS_INDEX,
          Finding.Kind.CONSTRAINT,
          Finding.Kind.EMPTY,
          Finding.Kind.RESERVED_BYTES,
          Finding.Kind.ROT);

  private StructuralDamage() {}

  public static boolean isAmong(List<Finding> findings) {
    return findings.stream()
        .anyMatch(finding -> finding.isProblem() && !HARMLESS_TO_WRITES.contains(finding.kind()));
  }

  public static boolean isIn(IntegrityChecker.Inspection inspection) {
    return isAmong(inspection.complaints().stream().map(StructuralDamage::findingOf).toList());
  }

  /** Turns one of SQLite's complaints into a finding. A difference in rounding is only a note. */
  static Finding findingOf(IntegrityChecker.Complaint complaint) {
    Finding.Kind kind =
        switch (complaint.topic()) {
          case PAGES -> Finding.Kind.STRUCTURE;
          case INDEX, ROUNDING -> Finding.Kind.INDEX;
          case RULE -> Finding.Kind.CONSTRAINT;
          case FULL_TEXT -> Finding.Kind.FTS_INDEX;
          case RTREE -> Finding.Kind.RTREE;
        };
    return complaint.topic() == IntegrityChecker.Topic.ROUNDING
        ? VersionDifferences.roundingNote(complaint.object())
        : new Finding(
            Finding.Severity.PROBLEM,
            kind,
            Optional.of(complaint.object()).filter(name -> !name.isEmpty()),
            "SQLite reports: " + complaint.text() + ".",
            Finding.Remedy.UNKNOWN);
  }
}
