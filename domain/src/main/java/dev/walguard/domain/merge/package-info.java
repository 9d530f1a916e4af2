/** Merges the rows of retired generations into a copy of the database. */
@NullMarked
package dev.walguard.domain.merge;

import org.jspecify.annotations.NullMarked;
