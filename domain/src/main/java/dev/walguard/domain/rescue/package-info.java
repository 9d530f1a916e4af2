/** The verb rescue: heals, saves, waits for holders, and brings saved generations back. */
@NullMarked
package dev.walguard.domain.rescue;

import org.jspecify.annotations.NullMarked;
