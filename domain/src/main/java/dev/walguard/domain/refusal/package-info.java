/** Walguard's refusals: what happened, what walguard did, and what to do. */
@NullMarked
package dev.walguard.domain.refusal;

import org.jspecify.annotations.NullMarked;
