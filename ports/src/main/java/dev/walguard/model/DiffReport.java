package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;

/**
 * What a commit or a span of time has changed.
 *
 * @param tables the tables with changed rows
 * @param findings a problem for each thing that could not be compared, and a note for each change
 *     to the schema
 */
public record DiffReport(Path database, List<TableDiff> tables, List<Finding> findings) {
  /** Whether everything could be compared. */
  public boolean complete() {
    return findings.stream().noneMatch(Finding::isProblem);
  }
}
