package dev.walguard.model.sessions;

/**
 * What an import added to a session store.
 *
 * @param alreadyThere the number of sessions and messages that were skipped because the store
 *     already had their ids
 * @param inactive the number of messages that were skipped because a Hermes Agent file marks them
 *     as no longer part of their conversation
 */
public record ImportReport(long sessions, long messages, long alreadyThere, long inactive) {}
