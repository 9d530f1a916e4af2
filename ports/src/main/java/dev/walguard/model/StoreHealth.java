package dev.walguard.model;

/**
 * The state of a session store.
 *
 * @param database whether the store's database is halted, and why
 * @param searchIndexed false while searches scan every message, because the search index is damaged
 *     or detached
 * @param spooled how many appends are waiting in the spool, which keeps them on disk during a halt
 * @param rescueDue whether a retired generation is waiting that a rescue would bring back
 */
public record StoreHealth(
    DatabaseState database, boolean searchIndexed, int spooled, boolean rescueDue) {}
