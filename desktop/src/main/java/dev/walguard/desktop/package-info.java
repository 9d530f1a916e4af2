/**
 * An example client of the session store. It uses only walguard's public API, and never on the
 * event thread.
 */
@NullMarked
package dev.walguard.desktop;

import org.jspecify.annotations.NullMarked;
