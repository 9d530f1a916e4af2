package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The part of a diagnosis that reports saved generations, including saved copies of a deleted
 * database.
 *
 * @param rescueCommand the command to run next, if a rescue without options has something to do
 * @param lacksRows whether that rescue brings rows back
 */
record SavedFindings(List<Finding> findings, Optional<String> rescueCommand, boolean lacksRows) {
  /**
   * Builds the findings. Copies of files that are still held are reported by {@link HolderFindings}
   * instead.
   */
  static SavedFindings of(
      DatabaseFiles db,
      RetiredGenerations retiredGenerations,
      HeldCopies held,
      boolean mainFileMissing,
      boolean sidecarHeld) {
    List<Finding> findings = new ArrayList<>(retiredGenerations.notes());
    Optional<String> command = Optional.empty();
    for (RetiredGeneration retired : retiredGenerations.waiting()) {
      // If a database was deleted with its folder and has been created again, the old one was
      // probably not wanted.
      boolean startedAfresh = !mainFileMissing && retired.manifest().expires().isPresent();
      if (!held.contains(retired)) {
        String message = retiredGenerations.describeWithAdvice(retired);
        findings.add(
            startedAfresh
                ? Finding.note(Finding.Kind.CAPTURE_WAITING, message)
                : Finding.problem(Finding.Kind.CAPTURE_WAITING, message));
      }
      if (retiredGenerations.isDue(retired) && !startedAfresh) {
        command = Optional.of(retiredGenerations.command(retired));
      }
    }
    for (CaptureStore.Stored capture : retiredGenerations.untrusted()) {
      findings.add(
          Finding.problem(Finding.Kind.CAPTURE_WAITING, RescueMessages.untrusted(capture)));
    }
    boolean lacksRows = command.isPresent();
    // These doubts assume that the WAL's holder has stopped, so omit them while a sidecar is held.
    List<Finding> doubts = sidecarHeld ? List.of() : retiredGenerations.doubtsAboutApplied();
    findings.addAll(doubts);
    if (command.isEmpty() && doubts.stream().anyMatch(Finding::isProblem)) {
      command = Optional.of(MessageText.command("rescue", db.main()));
    }
    return new SavedFindings(findings, command, lacksRows);
  }

  static SavedFindings unreadable(IOException failure) {
    String why =
        "Could not look for saved WALs and databases: " + MessageText.reason(failure) + ".";
    return new SavedFindings(
        List.of(Finding.note(Finding.Kind.UNCHECKED, why)),
        Optional.empty(),
        /* lacksRows= */ false);
  }
}
