package dev.walguard.model;

/**
 * What an error means.
 *
 * @param retryable whether trying again, with nothing else changed, can succeed
 */
public record Classification(Cause cause, boolean retryable, String remedy) {}
