/**
 * The ports and values of continuous history: its stores, its segments, and the reading of a live
 * WAL.
 */
@NullMarked
package dev.walguard.ports.history;

import org.jspecify.annotations.NullMarked;
