/** Looking at a database without changing it. */
@NullMarked
package dev.walguard.domain.diagnose;

import org.jspecify.annotations.NullMarked;
