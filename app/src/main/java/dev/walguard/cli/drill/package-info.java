/** The drill: real processes, real deletions and counted rows. */
@NullMarked
package dev.walguard.cli.drill;

import org.jspecify.annotations.NullMarked;
