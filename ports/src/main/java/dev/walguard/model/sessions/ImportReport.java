package dev.walguard.model.sessions;

/**
 * What an import added.
 *
 * @param alreadyThere the sessions and messages whose ids the store had
 * @param inactive the messages that a Hermes Agent file marks as no longer part of their
 *     conversation, which are left out
 */
public record ImportReport(long sessions, long messages, long alreadyThere, long inactive) {}
