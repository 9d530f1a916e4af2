/** Linux: descriptors through /proc, open-file-description locks, and mount types. */
@NullMarked
package dev.walguard.linux;

import org.jspecify.annotations.NullMarked;
