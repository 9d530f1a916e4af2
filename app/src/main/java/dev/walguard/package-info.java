/** The public Java API. Start at {@link dev.walguard.WalGuard}. */
@NullMarked
package dev.walguard;

import org.jspecify.annotations.NullMarked;
