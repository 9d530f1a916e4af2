package dev.walguard.model;

import java.time.Instant;
import java.util.List;

/**
 * One commit in a database's history.
 *
 * @param id the number by which it can be restored. It stays valid when a new branch begins
 * @param time when the recorder saw it
 * @param branch counts from 1, and grows each time that the database is restored or replaced
 * @param tables the tables that it changed
 * @param gap whether it stands for commits that were missed
 * @param damage whether it is no commit, but damage to the file that the next commit has built on
 */
public record HistoryCommit(
    long id, Instant time, int branch, List<String> tables, boolean gap, boolean damage) {}
