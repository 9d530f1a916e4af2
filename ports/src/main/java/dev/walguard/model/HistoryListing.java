package dev.walguard.model;

import java.util.List;

/**
 * Some commits of a history, the newest first.
 *
 * @param id the history's id
 * @param findings a problem for each part that could not be read, and notes
 */
public record HistoryListing(
    String destination, String id, List<HistoryCommit> commits, List<Finding> findings) {}
