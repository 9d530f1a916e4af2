/**
 * Repair, recovery, backup, restore and undo. All of them work on copies, and install in one step.
 */
@NullMarked
package dev.walguard.domain.repair;

import org.jspecify.annotations.NullMarked;
