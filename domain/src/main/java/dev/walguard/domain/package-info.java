/**
 * The types that all domain packages share: the bundles of ports, the wording of messages,
 * best-effort cleanup, and the choice of where captures are stored.
 */
@NullMarked
package dev.walguard.domain;

import org.jspecify.annotations.NullMarked;
