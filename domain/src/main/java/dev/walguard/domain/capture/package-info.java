/**
 * Saves a WAL or a main file that was deleted, renamed or replaced while it was open. The saved
 * copy, a folder with a manifest and checksums, is called a capture. {@link
 * dev.walguard.domain.CaptureLocator} decides where it is stored.
 */
@NullMarked
package dev.walguard.domain.capture;

import org.jspecify.annotations.NullMarked;
