/** The clock and threads. */
@NullMarked
package dev.walguard.ports.runtime;

import org.jspecify.annotations.NullMarked;
