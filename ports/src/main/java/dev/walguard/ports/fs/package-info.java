/** Files, folders, locks and mounts, as the operating system provides them. */
@NullMarked
package dev.walguard.ports.fs;

import org.jspecify.annotations.NullMarked;
