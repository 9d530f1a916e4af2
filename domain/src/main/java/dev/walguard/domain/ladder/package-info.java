/**
 * Repairs a copy of a damaged database in steps. The repair ladder tries the least invasive step
 * first, and keeps a step's result only after verifying its rows. The public API calls a step a
 * {@link dev.walguard.model.Rung}.
 */
@NullMarked
package dev.walguard.domain.ladder;

import org.jspecify.annotations.NullMarked;
