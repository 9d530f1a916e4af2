/**
 * Implements the rules of the session store, which keeps chat sessions and their messages in
 * SQLite: what it accepts, how it searches, and what it does when its database or its search index
 * fails.
 */
@NullMarked
package dev.walguard.domain.session;

import org.jspecify.annotations.NullMarked;
