/**
 * Locks a database and replaces its content, so that a crash leaves either the old content or the
 * new.
 */
@NullMarked
package dev.walguard.domain.install;

import org.jspecify.annotations.NullMarked;
