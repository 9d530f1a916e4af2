package dev.walguard.ports.engine;

import java.util.List;

/**
 * What a salvage needs to know when the first page is gone. {@code encoding} is the header's code.
 */
public record SchemaMap(
    int cookie,
    int encoding,
    int userVersion,
    int applicationId,
    boolean wal,
    List<SchemaRow> rows) {}
