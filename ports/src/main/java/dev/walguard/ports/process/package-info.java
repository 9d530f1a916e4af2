/** The files that processes have open. */
@NullMarked
package dev.walguard.ports.process;

import org.jspecify.annotations.NullMarked;
