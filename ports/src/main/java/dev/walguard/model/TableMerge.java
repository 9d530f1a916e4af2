package dev.walguard.model;

import java.util.List;
import java.util.Optional;

/**
 * What a merge did to one table.
 *
 * @param conflicts the number of the retired generation's changes that were not applied; their rows
 *     are in the side table
 * @param insertedKeys the first {@link TableAccount#MOST_KEYS} keys of the rows that were inserted
 */
public record TableMerge(
    String table,
    long inserted,
    long updated,
    long deleted,
    long conflicts,
    Optional<String> sideTable,
    List<String> insertedKeys) {}
