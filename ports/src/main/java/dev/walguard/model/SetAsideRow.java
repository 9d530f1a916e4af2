package dev.walguard.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row that a merge, repair or revert has set aside. Its values have the types of {@link
 * RowChange}.
 *
 * @param table the table that it belongs to, or else the side table that holds it
 * @param number its number in the side table
 * @param deletion whether the change that was set aside is the row's deletion
 * @param current the values of the database's row with the same key; none if there is no such row
 */
public record SetAsideRow(
    String table,
    String sideTable,
    long number,
    String reason,
    boolean deletion,
    List<String> columns,
    List<@Nullable Object> setAside,
    List<@Nullable Object> current) {}
