package dev.walguard.model;

/** How many rows of one table were inserted, updated and deleted. */
public record TableDiff(String table, long inserted, long updated, long deleted) {}
