/**
 * The parallel integrity checker, which proves a database sound from its pages alone. Start at
 * {@link dev.walguard.sqlite.check.FileCheck}.
 */
@NullMarked
package dev.walguard.sqlite.check;

import org.jspecify.annotations.NullMarked;
