package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;

/**
 * The result of confirming that a database was emptied on purpose.
 *
 * @param wasEmptied whether the database was reported as emptied until now
 * @param released the backups from before the loss, which rotation may now remove
 */
public record ResetReport(Path database, boolean wasEmptied, List<Path> released, boolean dryRun) {}
