/**
 * The interfaces through which the domain reaches files, processes and SQLite, and the values that
 * they exchange. The adapters that implement them report facts and carry out steps, but make no
 * decisions.
 */
@NullMarked
package dev.walguard.ports;

import org.jspecify.annotations.NullMarked;
