package dev.walguard.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One changed row. A value is a {@link Long}, {@link Double}, {@link String}, {@code byte[]} or
 * null.
 *
 * @param key the row's key as SQL spells it
 * @param before the values of the columns before the change; none for an inserted row
 * @param after the values after the change; none for a deleted row
 */
public record RowChange(
    String table,
    String key,
    List<String> columns,
    List<@Nullable Object> before,
    List<@Nullable Object> after) {}
