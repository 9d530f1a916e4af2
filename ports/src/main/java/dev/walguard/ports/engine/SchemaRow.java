package dev.walguard.ports.engine;

import java.util.Optional;

/** A row of {@code sqlite_schema}. {@code root} is zero for an object without a b-tree. */
public record SchemaRow(String type, String name, String table, int root, Optional<String> sql) {}
