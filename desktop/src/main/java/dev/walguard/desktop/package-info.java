/**
 * An example desktop client of the session store. It uses only walguard's public API, and never
 * accesses the store on Swing's event thread.
 */
@NullMarked
package dev.walguard.desktop;

import org.jspecify.annotations.NullMarked;
