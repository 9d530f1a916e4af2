/**
 * Protects this process's connections against database files that are deleted, replaced or
 * overwritten while they are open.
 *
 * <p>{@code GuardRegistry} has one {@code DatabaseGuard} for each open database. {@code
 * ConnectionRegistrar} gives each connection a {@code ConnectionGuard}, which the JDBC driver calls
 * around every statement. {@code GenerationCheck} compares the open files with their paths. If they
 * differ, the guard <em>halts</em>: it refuses statements, and {@code FileLossHandler} saves the
 * data that exists nowhere else. {@code WalHealer} can <em>heal</em> a deleted WAL by linking it
 * back to its path.
 *
 * <p>The <em>pin</em> is a read lock on the main file that keeps SQLite from checkpointing and
 * deleting the WAL when a connection closes. The other terms are defined in {@link
 * dev.walguard.domain.generation}.
 */
@NullMarked
package dev.walguard.domain.guard;

import org.jspecify.annotations.NullMarked;
