/**
 * Decides which holders make a database unsafe to use ({@code RefusalPolicy}), defines the
 * exception for work that walguard refused or could not do, and builds its messages. Each message
 * says what happened, whether anything was changed, and what to do next.
 */
@NullMarked
package dev.walguard.domain.refusal;

import org.jspecify.annotations.NullMarked;
