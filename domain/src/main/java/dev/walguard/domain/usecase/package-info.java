/** Provides the entry points to the jobs that work on one database. */
@NullMarked
package dev.walguard.domain.usecase;

import org.jspecify.annotations.NullMarked;
