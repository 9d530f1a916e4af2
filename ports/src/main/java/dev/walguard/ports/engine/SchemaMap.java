package dev.walguard.ports.engine;

import java.util.List;

/**
 * A saved copy of a database's schema and header fields, which a salvage needs when the first page
 * is lost. {@code encoding} is the header's code for the text encoding.
 */
public record SchemaMap(
    int cookie,
    int encoding,
    int userVersion,
    int applicationId,
    boolean wal,
    List<SchemaRow> rows) {}
