package dev.walguard.model;

/**
 * The cause of an error, and what to do about it.
 *
 * @param retryable whether trying again, with nothing else changed, can succeed
 */
public record Classification(Cause cause, boolean retryable, String remedy) {}
