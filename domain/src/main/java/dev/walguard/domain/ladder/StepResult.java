package dev.walguard.domain.ladder;

import dev.walguard.domain.salvage.RowDigest;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What one rung made.
 *
 * @param expected what each table that it was not meant to change must be found to hold
 * @param entries what it adds to the account, should it be kept
 */
record StepResult(Path file, Map<String, RowDigest> expected, Consumer<AccountBuilder> entries) {}
