/** The encoding of a history's segments, and of a recorder's state. */
@NullMarked
package dev.walguard.sqlite.history;

import org.jspecify.annotations.NullMarked;
