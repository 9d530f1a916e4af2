/**
 * Plays seeded stories of file faults on real processes, with plain SQLite and with walguard, and
 * compares the results. Start reading at {@code Torture}. The rules are in {@code docs/torture.md}.
 */
package dev.walguard.torture;
