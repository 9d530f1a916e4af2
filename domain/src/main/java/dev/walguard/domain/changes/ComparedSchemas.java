package dev.walguard.domain.changes;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The schemas of an earlier and a later state, and which of their tables have rows that can be
 * compared.
 */
final class ComparedSchemas {
  private final SchemaMap before;
  private final SchemaMap after;
  private final List<SchemaReader.VirtualTable> virtualTables;
  private final List<String> wanted;

  /** {@code wanted} names the tables to compare. If it is empty, all tables are compared. */
  ComparedSchemas(SchemaReader schemaReader, SchemaMap before, SchemaMap after, List<String> wanted)
      throws Refusal {
    this.before = before;
    this.after = after;
    this.wanted = wanted;
    this.virtualTables = schemaReader.virtualTables(allRows());
    for (String name : wanted) {
      if (find(allRows(), "table", name).isEmpty()) {
        throw Refusal.badInput("The database has no table named " + name + ", and had none then.");
      }
    }
  }

  static Optional<SchemaRow> find(List<SchemaRow> schema, String type, String name) {
    return schema.stream()
        .filter(row -> row.type().equals(type) && folded(row.name()).equals(folded(name)))
        .findFirst();
  }

  SchemaMap before() {
    return before;
  }

  SchemaMap after() {
    return after;
  }

  boolean coversAllTables() {
    return wanted.isEmpty();
  }

  /**
   * The wanted tables with rows of their own: ordinary tables, R-trees, and the texts of full-text
   * tables.
   */
  List<String> tables() {
    Set<String> names = new TreeSet<>(Comparator.comparing(ComparedSchemas::folded));
    for (SchemaRow row : allRows()) {
      boolean hasRows =
          row.root() == 0
              ? virtualTable(row.name()).filter(SchemaReader.VirtualTable::rtree).isPresent()
              : virtualTables.stream().noneMatch(virtual -> virtual.owns(row.name()));
      if (row.type().equals("table") && hasRows && isWanted(row)) {
        names.add(row.name());
      }
    }
    return List.copyOf(names);
  }

  /** The wanted virtual tables that keep data which cannot be read as rows. */
  List<String> opaqueTables() {
    return virtualTables.stream()
        .filter(table -> table.fullText() ? table.content().isEmpty() : !table.rtree())
        .map(SchemaReader.VirtualTable::name)
        .filter(name -> isWantedName(name) && !storageOf(allRows(), name).isEmpty())
        .distinct()
        .toList();
  }

  /** The b-trees that hold a table's rows: its own, or a virtual table's shadow tables. */
  List<SchemaRow> storageOf(List<SchemaRow> schema, String table) {
    Optional<SchemaReader.VirtualTable> virtual = virtualTable(table);
    return schema.stream()
        .filter(row -> row.type().equals("table") && row.root() > 0)
        .filter(
            row ->
                row.name().equalsIgnoreCase(table)
                    || virtual.filter(found -> found.owns(row.name())).isPresent())
        .toList();
  }

  /**
   * The wanted objects that one schema has, and that the other lacks or, unless they are tables,
   * defines differently.
   */
  List<SchemaRow> onlyIn(SchemaMap one, SchemaMap other) {
    return one.rows().stream()
        .filter(row -> row.sql().isPresent() && isWanted(row) && !isShadow(row.name()))
        .filter(
            row ->
                find(other.rows(), row.type(), row.name())
                    .filter(same -> row.type().equals("table") || same.sql().equals(row.sql()))
                    .isEmpty())
        .toList();
  }

  /** The wanted tables that both states have, with different definitions. */
  List<String> redefinedTables() {
    return before.rows().stream()
        .filter(row -> row.type().equals("table") && isWanted(row) && !isShadow(row.name()))
        .filter(
            row ->
                find(after.rows(), "table", row.name())
                    .filter(later -> !later.sql().equals(row.sql()))
                    .isPresent())
        .map(SchemaRow::name)
        .toList();
  }

  /** Describes each change to the schema as a sentence. */
  List<String> describeChanges() {
    List<String> sentences = new ArrayList<>();
    onlyIn(before, after)
        .forEach(row -> sentences.add("The " + row.type() + " " + row.name() + " was dropped."));
    onlyIn(after, before)
        .forEach(row -> sentences.add("The " + row.type() + " " + row.name() + " was created."));
    redefinedTables()
        .forEach(name -> sentences.add("The definition of table " + name + " was changed."));
    return sentences;
  }

  Optional<SchemaReader.VirtualTable> virtualTable(String name) {
    return virtualTables.stream().filter(table -> table.name().equalsIgnoreCase(name)).findFirst();
  }

  private boolean isShadow(String name) {
    return virtualTables.stream()
        .anyMatch(table -> table.owns(name) || name.equals(table.name() + "_content"));
  }

  private boolean isWanted(SchemaRow row) {
    return !row.name().startsWith("sqlite_")
        && (isWantedName(row.table())
            || virtualTables.stream()
                .anyMatch(
                    table ->
                        isWantedName(table.name())
                            && row.name().equals(table.name() + "_content")));
  }

  private boolean isWantedName(String table) {
    return wanted.isEmpty()
        || wanted.stream().map(ComparedSchemas::folded).anyMatch(folded(table)::equals);
  }

  private List<SchemaRow> allRows() {
    return Stream.concat(before.rows().stream(), after.rows().stream()).toList();
  }

  /**
   * The earlier table that a new one seems to be under another name, because it has that table's
   * root page.
   */
  Optional<SchemaRow> renamedFrom(String table) {
    Optional<SchemaRow> now =
        find(after.rows(), "table", table)
            .filter(row -> row.root() > 0 && find(before.rows(), "table", table).isEmpty());
    return before.rows().stream()
        .filter(
            old ->
                old.type().equals("table")
                    && now.filter(row -> row.root() == old.root()).isPresent()
                    && find(after.rows(), "table", old.name()).isEmpty())
        .findFirst();
  }

  /** SQLite ignores the case of ASCII letters only. */
  private static String folded(String name) {
    StringBuilder folded = new StringBuilder();
    name.chars()
        .forEach(
            letter ->
                folded.append((char) (letter < 0x80 ? Character.toLowerCase(letter) : letter)));
    return folded.toString();
  }
}
