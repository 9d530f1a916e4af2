package dev.walguard.domain.changes;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.DiffReport;
import dev.walguard.model.Finding;
import dev.walguard.model.TableDiff;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Says for a dry run what a database would lose if its content were replaced with a copy's. */
public final class LossForecast {
  private final Diff diff;
  private final JobFiles jobFiles;

  public LossForecast(Diff diff, JobFiles jobFiles) {
    this.diff = diff;
    this.jobFiles = jobFiles;
  }

  /** Returns only notes, so that the dry run still exits as the real run would. */
  public List<Finding> ofReplacingWith(JobRequest job, Path copy) throws IOException {
    if (jobFiles.size(job.db()) == 0) {
      return List.of();
    }
    DiffReport report;
    try {
      report = diff.run(job, DiffOptions.builder().file(copy).build(), Optional.empty());
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      return unknown(MessageText.reason(e) + ".");
    } catch (Refusal e) {
      return unknown(e.explanation());
    }
    List<Finding> notes = new ArrayList<>();
    for (TableDiff table : report.tables()) {
      notes.add(
          new Finding(
              Finding.Severity.NOTE,
              Finding.Kind.WOULD_LOSE,
              Optional.of(table.table()),
              describe(table),
              Finding.Remedy.NONE));
    }
    for (Finding finding : report.findings()) {
      notes.add(
          Finding.note(
              finding.kind(),
              finding.isProblem()
                  ? finding.message()
                  : finding.message() + " That would be reversed."));
    }
    return notes;
  }

  private static String describe(TableDiff table) {
    return "Table %s would lose %s and the changes to %s, and get %s back."
        .formatted(
            table.table(),
            MessageText.count(table.inserted(), "new row"),
            MessageText.count(table.updated(), "row"),
            MessageText.count(table.deleted(), "deleted row"));
  }

  private static List<Finding> unknown(String reason) {
    return List.of(
        Finding.note(
            Finding.Kind.UNCHECKED, "Could not check which rows would be lost: " + reason));
  }
}
