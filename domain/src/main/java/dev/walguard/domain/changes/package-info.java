/** Shows which rows a commit or a span of time has changed, and takes those changes back. */
@NullMarked
package dev.walguard.domain.changes;

import org.jspecify.annotations.NullMarked;
