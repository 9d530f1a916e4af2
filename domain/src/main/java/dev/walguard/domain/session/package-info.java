/**
 * The session store's rules: what it accepts, how it searches, and what it does when its database
 * or its index fails.
 */
@NullMarked
package dev.walguard.domain.session;

import org.jspecify.annotations.NullMarked;
