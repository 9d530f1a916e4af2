/** Builds events, logs them and delivers them to listeners. */
@NullMarked
package dev.walguard.domain.event;

import org.jspecify.annotations.NullMarked;
