/** Examines a database or a copy of it, and says what is damaged. It changes nothing. */
@NullMarked
package dev.walguard.domain.check;

import org.jspecify.annotations.NullMarked;
