/** The entry point to the jobs that can be done on a database. */
@NullMarked
package dev.walguard.domain.usecase;

import org.jspecify.annotations.NullMarked;
