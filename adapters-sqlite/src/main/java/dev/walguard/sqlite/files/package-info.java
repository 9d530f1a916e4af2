/** Plain files: paths, the side folder and the event log. */
@NullMarked
package dev.walguard.sqlite.files;

import org.jspecify.annotations.NullMarked;
