package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.Merger;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Finds the changes of a revert that leave one foreign key dangling, or pointing to another row
 * than it did.
 */
final class BrokenReferences {
  private final Sql sql;
  private final DeclaredForeignKey key;
  private final List<String> to;
  private final Optional<MergedTable> child;
  private final Optional<MergedTable> parent;

  BrokenReferences(Sql sql, DeclaredForeignKey key, Collection<MergedTable> tables)
      throws SQLException {
    this.sql = sql;
    this.key = key;
    this.to =
        key.to().isEmpty()
            ? RowIdentity.names(
                sql,
                "SELECT name FROM pragma_table_info(?, 'main') WHERE pk > 0 ORDER BY pk",
                key.parent())
            : key.to();
    List<String> parentColumns =
        RowIdentity.names(sql, "SELECT name FROM pragma_table_xinfo(?, 'main')", key.parent());
    boolean enforceable =
        to.size() == key.from().size()
            && to.stream()
                .allMatch(column -> parentColumns.stream().anyMatch(column::equalsIgnoreCase));
    this.child =
        enforceable
            ? withColumns(MergedTable.named(key.child(), tables), key.from())
            : Optional.empty();
    this.parent =
        enforceable ? withColumns(MergedTable.named(key.parent(), tables), to) : Optional.empty();
  }

  String childTable() {
    return child.map(table -> table.name).orElse("");
  }

  String parentTable() {
    return parent.map(table -> table.name).orElse("");
  }

  /** After the changes are applied, the written child rows that have no parent. */
  List<Long> withoutParent() throws SQLException {
    return writtenChildren(
        "NOT EXISTS (SELECT 1 FROM main.%s p WHERE (%s) = (%s))"
            .formatted(
                Sql.name(key.parent()), Sql.each("p.%s", to), Sql.each("+t.%s", key.from())));
  }

  /**
   * The child rows whose parent cannot come back. A row with its key in the database is then
   * another one.
   */
  List<Long> withRejectedParent() throws SQLException {
    return parent.isEmpty()
        ? List.of()
        : writtenChildren(
            "(%s) IN (SELECT %s FROM %s WHERE c.kind = 'INSERTED' AND c.verdict <> '')"
                .formatted(
                    Sql.each("+t.%s", key.from()),
                    Sql.each("t.%s", to),
                    parent.get().joinedToChanges("t")));
  }

  /** After the changes are applied, those of this kind that have taken a parent from a row. */
  List<Long> stillReferredTo(Merger.Kind kind) throws SQLException {
    if (parent.isEmpty() || !parent.get().withAncestor) {
      return List.of();
    }
    return ids(
        "SELECT c.id FROM %s WHERE c.verdict IS NULL AND c.kind = '%s' AND (%s) IN (SELECT %s FROM main.%s r) AND NOT EXISTS (SELECT 1 FROM main.%s p WHERE (%s) = (%3$s))"
            .formatted(
                parent.get().joinedToChanges("a"),
                kind,
                Sql.each("a.%s", to),
                Sql.each("r.%s", key.from()),
                Sql.name(key.child()),
                Sql.name(key.parent()),
                Sql.each("p.%s", to)));
  }

  /**
   * An update that leaves the reference as it is does not count, because the row may have been an
   * orphan before.
   */
  private List<Long> writtenChildren(String condition) throws SQLException {
    if (child.isEmpty()) {
      return List.of();
    }
    String from = Sql.each("t.%s", key.from());
    String unchanged =
        child.get().withAncestor
            ? "EXISTS (SELECT 1 FROM ancestor.%s a WHERE %s AND (%s) IS (%s))"
                .formatted(
                    Sql.name(child.get().name),
                    child.get().isRowOf("c", "a", "a"),
                    Sql.each("a.%s", key.from()),
                    from)
            : "0";
    return ids(
        "SELECT c.id FROM %s WHERE c.verdict IS NULL AND (%s) = (%2$s) AND %s AND NOT %s"
            .formatted(child.get().joinedToChanges("t"), from, condition, unchanged));
  }

  private List<Long> ids(String query) throws SQLException {
    return sql.list(query, row -> row.getLong(1));
  }

  private static Optional<MergedTable> withColumns(
      Optional<MergedTable> table, List<String> columns) throws SQLException {
    return table.isPresent()
            && table.get().hasColumns(MergedTable.RETIRED, columns)
            && (!table.get().withAncestor || table.get().hasColumns(MergedTable.ANCESTOR, columns))
        ? table
        : Optional.empty();
  }
}
