/** macOS. Walguard cannot list descriptors there, and says so instead of reporting none. */
@NullMarked
package dev.walguard.darwin;

import org.jspecify.annotations.NullMarked;
