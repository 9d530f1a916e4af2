/**
 * Examines a database or a copy of it, and reports what is damaged. It never changes the database.
 */
@NullMarked
package dev.walguard.domain.check;

import org.jspecify.annotations.NullMarked;
