/** Follows a database's WAL, and records each commit in its history. */
@NullMarked
package dev.walguard.domain.recording;

import org.jspecify.annotations.NullMarked;
