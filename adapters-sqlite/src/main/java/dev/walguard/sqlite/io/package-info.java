/** Reads, writes and syncs files through the JDK. */
@NullMarked
package dev.walguard.sqlite.io;

import org.jspecify.annotations.NullMarked;
