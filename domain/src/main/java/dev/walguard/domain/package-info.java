/**
 * The types that all domain packages share: the wording of messages, best-effort cleanup, and the
 * choice of where captures are stored.
 *
 * <p>The terms generation, retired, split, heal, capture and side folder are defined in {@link
 * dev.walguard.domain.generation}.
 */
@NullMarked
package dev.walguard.domain;

import org.jspecify.annotations.NullMarked;
