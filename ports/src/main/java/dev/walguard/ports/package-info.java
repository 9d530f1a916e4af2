/** What the domain needs from the world, and the values that cross. Adapters decide nothing. */
@NullMarked
package dev.walguard.ports;

import org.jspecify.annotations.NullMarked;
