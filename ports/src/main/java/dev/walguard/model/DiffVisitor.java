package dev.walguard.model;

/** Receives the rows of a diff one at a time, so that they need not fit in memory. */
@FunctionalInterface
public interface DiffVisitor {
  /** Called once, before the first row. */
  default void summary(DiffReport report) {}

  /** Called for each changed row, table by table. */
  void row(RowChange change);
}
