/** The Java API. Start at {@link dev.walguard.WalGuard}. Public surface. */
@NullMarked
package dev.walguard;

import org.jspecify.annotations.NullMarked;
