/** The adapters for macOS: open files through libproc, locks, full syncs and mount types. */
@NullMarked
package dev.walguard.darwin;

import org.jspecify.annotations.NullMarked;
