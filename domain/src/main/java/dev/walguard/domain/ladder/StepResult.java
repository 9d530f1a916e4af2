package dev.walguard.domain.ladder;

import dev.walguard.domain.salvage.RowDigest;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The output of one repair step, which {@link RepairLadder} verifies before it keeps it.
 *
 * @param file the copy of the database that the step produced
 * @param expected the digest that each table must have in that copy, apart from tables that the
 *     step was meant to change
 * @param accountUpdate adds the step's losses and doubts to the report, and is called only if the
 *     result is kept
 */
record StepResult(
    Path file, Map<String, RowDigest> expected, Consumer<AccountBuilder> accountUpdate) {}
