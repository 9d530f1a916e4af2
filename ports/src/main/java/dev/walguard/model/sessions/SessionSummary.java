package dev.walguard.model.sessions;

import java.time.Instant;

/**
 * A session with the details that a list of sessions shows.
 *
 * @param preview the start of the first message from a user, or else of the first message
 * @param lastActive the time of the last message, or the start of a session without messages
 */
public record SessionSummary(Session session, long messages, String preview, Instant lastActive) {}
