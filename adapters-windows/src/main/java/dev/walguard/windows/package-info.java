/** The adapters for Windows, where a file that SQLite has open cannot be deleted or renamed. */
@NullMarked
package dev.walguard.windows;

import org.jspecify.annotations.NullMarked;
