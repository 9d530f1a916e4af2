/**
 * Classifies errors from SQLite, JDBC and the operating system: finds the cause of each, and the
 * advice to give.
 */
@NullMarked
package dev.walguard.domain.classify;

import org.jspecify.annotations.NullMarked;
