/** The verbs repair and recover. */
@NullMarked
package dev.walguard.domain.repair;

import org.jspecify.annotations.NullMarked;
