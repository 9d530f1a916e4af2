package dev.walguard.model;

import java.nio.file.Path;
import java.util.Optional;

/**
 * The result of resolving conflicts.
 *
 * @param replaced the folder with the content from before, which a revert from it brings back
 */
public record ConflictReport(
    Path database, boolean dryRun, long resolved, long remaining, Optional<Path> replaced) {}
