/**
 * A store for the conversations of a chat or agent application, which several processes can share.
 */
@NullMarked
package dev.walguard.sessions;

import org.jspecify.annotations.NullMarked;
