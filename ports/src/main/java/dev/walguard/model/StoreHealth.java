package dev.walguard.model;

/**
 * Whether a session store is in service.
 *
 * @param database why it is halted, if it is
 * @param searchIndexed false while searches scan, because the index is damaged or detached
 * @param spooled how many appends wait in the spool
 * @param rescueDue whether a retired generation waits that a rescue would bring back
 */
public record StoreHealth(
    DatabaseState database, boolean searchIndexed, int spooled, boolean rescueDue) {}
