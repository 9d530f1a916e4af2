package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;

/** What a clean-up removed from a database's side folder, and what it kept. */
public record CleanReport(Path database, boolean dryRun, List<Item> removed, List<Item> kept) {
  /** A file or folder, and why it was removed or kept. */
  public record Item(Path path, long bytes, String reason) {}
}
