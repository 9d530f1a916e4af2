package dev.walguard.model.sessions;

import java.time.Instant;

/**
 * A session in a list.
 *
 * @param preview the start of its first message from a user, or else of its first
 * @param lastActive the time of its last message, or its start
 */
public record SessionSummary(Session session, long messages, String preview, Instant lastActive) {}
