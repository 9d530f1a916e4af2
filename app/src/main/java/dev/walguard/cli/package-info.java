/**
 * The {@code walguard} command. Its verbs, flags, exit codes and JSON stay compatible between
 * releases. Its classes are not part of the public API.
 */
@NullMarked
package dev.walguard.cli;

import org.jspecify.annotations.NullMarked;
