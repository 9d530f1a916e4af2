package dev.walguard.domain.merge;

import dev.walguard.ports.engine.SchemaRow;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Compares a retired generation's schema with the database's current schema, and with their
 * ancestor's. A merge only reports the differences, and always keeps the current schema.
 */
final class SchemaDifferences {
  private final Map<String, SchemaRow> current;
  private final Map<String, SchemaRow> retired;
  private final Optional<Map<String, SchemaRow>> ancestor;

  SchemaDifferences(
      List<SchemaRow> current, List<SchemaRow> retired, Optional<List<SchemaRow>> ancestor) {
    this.current = byName(current);
    this.retired = byName(retired);
    this.ancestor = ancestor.map(SchemaDifferences::byName);
  }

  boolean sameInCurrent(String table) {
    return current.containsKey("table " + table) && sameAsRetired(current, "table " + table);
  }

  boolean sameInAncestor(String table) {
    return ancestor
        .filter(rows -> rows.containsKey("table " + table) && sameAsRetired(rows, "table " + table))
        .isPresent();
  }

  boolean hasTriggers(String table) {
    return retired.values().stream()
        .anyMatch(row -> row.type().equals("trigger") && row.table().equalsIgnoreCase(table));
  }

  /**
   * Returns a message for each schema change that the retired side made and the current side did
   * not. Without an ancestor, every definition on the retired side that the current side lacks
   * counts as such a change.
   *
   * @param isRelevant selects objects by type and name, such as "table notes"
   */
  List<String> describeUnapplied(Predicate<String> isRelevant) {
    Set<String> objects = new LinkedHashSet<>(retired.keySet());
    ancestor.ifPresent(rows -> objects.addAll(rows.keySet()));
    return objects.stream()
        .filter(isRelevant)
        .filter(
            object ->
                !sameAsRetired(current, object)
                    && ancestor.filter(rows -> sameAsRetired(rows, object)).isEmpty())
        .map(this::describe)
        .toList();
  }

  private String describe(String object) {
    SchemaRow definition = retired.get(object);
    if (definition == null) {
      return MergeMessages.dropLeftOut(object);
    }
    String leftOut =
        MergeMessages.definitionLeftOut(
            object, current.containsKey(object), definition.sql().orElse(""));
    return definition.type().equals("table")
            && ancestor.filter(rows -> rows.containsKey(object)).isPresent()
        ? MergeMessages.deletesLeftOut(object) + " " + leftOut
        : leftOut;
  }

  private boolean sameAsRetired(Map<String, SchemaRow> other, String object) {
    return Optional.ofNullable(retired.get(object))
        .flatMap(SchemaRow::sql)
        .equals(Optional.ofNullable(other.get(object)).flatMap(SchemaRow::sql));
  }

  private static Map<String, SchemaRow> byName(List<SchemaRow> rows) {
    Map<String, SchemaRow> named = new LinkedHashMap<>();
    rows.stream()
        .filter(row -> !row.name().startsWith("sqlite_"))
        .forEach(row -> named.put(row.type() + " " + row.name(), row));
    return named;
  }
}
