/** The command. Its verbs, flags, exit codes and JSON are public surface; its classes are not. */
@NullMarked
package dev.walguard.cli;

import org.jspecify.annotations.NullMarked;
