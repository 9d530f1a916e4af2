/** Chooses the adapters for the operating system, and builds the objects that the API uses. */
@NullMarked
package dev.walguard.internal.wiring;

import org.jspecify.annotations.NullMarked;
