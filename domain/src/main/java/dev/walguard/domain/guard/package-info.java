/**
 * Guards this process's connections: checks the files around every statement, halts on a loss, and
 * heals.
 */
@NullMarked
package dev.walguard.domain.guard;

import org.jspecify.annotations.NullMarked;
