package dev.walguard.model.sessions;

/**
 * What a store holds.
 *
 * @param bytes the size of its content
 */
public record StoreStats(long sessions, long messages, long tokens, long bytes) {}
