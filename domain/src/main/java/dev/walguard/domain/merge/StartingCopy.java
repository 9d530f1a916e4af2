package dev.walguard.domain.merge;

import dev.walguard.model.Account;
import dev.walguard.model.Finding;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A copy of the chosen starting point, with the problems that it already had or the repair that it
 * needed.
 */
record StartingCopy(
    StartingPoint start, Path file, List<Finding> problems, Optional<Account> repair) {}
