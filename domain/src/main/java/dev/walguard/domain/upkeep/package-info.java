/**
 * The everyday work of the person who runs walguard: finding databases, their status, their
 * backups, open conflicts and cleaning up.
 */
@NullMarked
package dev.walguard.domain.upkeep;

import org.jspecify.annotations.NullMarked;
