package dev.walguard.model.sessions;

/**
 * The totals of a session store.
 *
 * @param bytes the size of the store's database
 */
public record StoreStats(long sessions, long messages, long tokens, long bytes) {}
