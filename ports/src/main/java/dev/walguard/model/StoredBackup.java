package dev.walguard.model;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/**
 * One backup of a database.
 *
 * @param doubtful whether walguard could not verify all of it when it was taken
 * @param held whether it is kept out of rotation, because many rows were lost after it
 * @param whole whether it still matches its checksums; empty if that was not checked
 */
public record StoredBackup(
    Path folder,
    Instant time,
    long bytes,
    boolean doubtful,
    boolean held,
    Optional<Boolean> whole) {}
