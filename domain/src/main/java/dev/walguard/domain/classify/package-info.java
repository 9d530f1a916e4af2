/** From an error to its cause and remedy. */
@NullMarked
package dev.walguard.domain.classify;

import org.jspecify.annotations.NullMarked;
