/** Turns the domain's errors into SQLExceptions. */
@NullMarked
package dev.walguard.internal.error;

import org.jspecify.annotations.NullMarked;
