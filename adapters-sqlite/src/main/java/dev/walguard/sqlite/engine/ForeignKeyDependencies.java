package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SharedRows;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Finds the changes of a merge that depend on other changes through foreign keys. The SQL uses the
 * aliases that {@link MergedTable} defines.
 */
final class ForeignKeyDependencies {
  private final Sql sql;
  private final Collection<MergedTable> tables;
  private final AttachedSharedRows sharedRows;

  ForeignKeyDependencies(Sql sql, Collection<MergedTable> tables, AttachedSharedRows sharedRows) {
    this.sql = sql;
    this.tables = tables;
    this.sharedRows = sharedRows;
  }

  List<Merger.Dependency> dependencies() throws SQLException {
    List<Merger.Dependency> all = new ArrayList<>();
    for (ForeignKey key : ForeignKey.in(sql, MergedTable.RETIRED, tables)) {
      Optional<MergedTable> child = MergedTable.named(key.child(), tables);
      if (child.isPresent()) {
        all.addAll(queryDependencies(parentQuery(child.get(), key)));
      }
    }
    for (ForeignKey key : ForeignKey.in(sql, "main", tables)) {
      if (key.parent().withAncestor && key.parent().withCurrent) {
        all.addAll(queryDependencies(childQuery(key)));
        Optional<TrackedTable> parent = sharedRows.tracking(key.parent());
        if (parent.isPresent() && parent.get().hasReusedKeys(SharedRows.Side.RETIRED)) {
          all.addAll(queryDependencies(reusedKeyQuery(key, parent.get())));
        }
      }
    }
    return all;
  }

  /**
   * Returns the query for changed rows that need their parent row. A reference that already dangled
   * on the retired side is ignored, because the merge did not cause it.
   */
  private String parentQuery(MergedTable child, ForeignKey key) throws SQLException {
    MergedTable parent = key.parent();
    String name = Sql.name(parent.name);
    String met =
        parent.hasColumns("main", key.to())
            ? "EXISTS (SELECT 1 FROM main.%s m WHERE %s AND %s)"
                .formatted(name, key.refers("t", "m"), isSameParent(parent))
            : "0";
    return """
        SELECT c.id, coalesce(pc.id, 0), %1$s FROM %2$s c CROSS JOIN retired.%3$s t ON %4$s
        LEFT JOIN retired.%5$s p ON %6$s LEFT JOIN %7$s pc ON %8$s
        WHERE (%9$s) = (%9$s) AND (pc.id IS NOT NULL OR (NOT %1$s AND %10$s))"""
        .formatted(
            met,
            child.changes,
            Sql.name(child.name),
            child.isRowOf("c", "t", "t"),
            name,
            key.refers("t", "p"),
            parent.changes,
            parent.isChangeOf("pc", "t", "p"),
            Sql.each("t.%s", key.from()),
            parent.withAncestor ? parent.rows.exists("p") : "1");
  }

  /** The condition that the current row {@code m} is the retired side's parent row {@code p}. */
  private String isSameParent(MergedTable parent) throws SQLException {
    Optional<TrackedTable> tracked = sharedRows.tracking(parent);
    if (tracked.isPresent()) {
      return parent.rows.sameKey("m", "p")
          + " AND NOT "
          + tracked.get().isReused(SharedRows.Side.CURRENT, "m");
    }
    if (!parent.withAncestor) {
      return "1";
    }
    return parent.hasColumns("main", parent.rows.columns())
        ? parent.rows.sameValues("m", "p")
        : "0";
  }

  /**
   * Returns the query for changes that delete a parent row, or change the value by which current
   * rows refer to it.
   */
  private String childQuery(ForeignKey key) {
    MergedTable parent = key.parent();
    String name = Sql.name(key.child());
    MergedTable child =
        MergedTable.named(key.child(), tables).filter(table -> table.withCurrent).orElse(null);
    String query =
        """
    SELECT DISTINCT c.id, %s, 0 FROM main.%s m CROSS JOIN main.%s p ON %s CROSS JOIN %s c ON %s %s
    WHERE c.kind <> 'INSERTED' AND NOT EXISTS (SELECT 1 FROM retired.%3$s t WHERE %s AND (%s) IS (%s))"""
            .formatted(
                child == null ? "0" : "coalesce(cc.id, 0)",
                name,
                Sql.name(parent.name),
                key.refers("m", "p"),
                parent.changes,
                parent.isChangeOf("c", "m", "p"),
                child == null
                    ? ""
                    : "LEFT JOIN "
                        + child.changes
                        + " cc ON "
                        + child.isChangeOf("cc", "m", "m")
                        + " AND cc.kind <> 'INSERTED'",
                parent.isRowOf("c", "t", "t"),
                Sql.each("t.%s", key.to()),
                Sql.each("p.%s", key.to()));
    return child == null
        ? query
        : query
            + " AND NOT EXISTS (SELECT 1 FROM retired.%s t WHERE %s AND (%s) IS (%s))"
                .formatted(
                    name,
                    child.rows.sameKey("t", "m"),
                    Sql.each("t.%s", key.from()),
                    Sql.each("m.%s", key.from()));
  }

  /**
   * Returns the query for changes that put a different row under an existing key. A current row
   * that refers to the key means the old row, unless neither side has changed the referring row.
   */
  private String reusedKeyQuery(ForeignKey key, TrackedTable tracked) throws SQLException {
    MergedTable parent = key.parent();
    MergedTable child = MergedTable.named(key.child(), tables).orElse(null);
    String parents =
        "FROM main.%s m CROSS JOIN main.%s p ON %s CROSS JOIN %s c ON %s"
            .formatted(
                Sql.name(key.child()),
                Sql.name(parent.name),
                key.refers("m", "p"),
                parent.changes,
                parent.isChangeOf("c", "m", "p"));
    String reused = tracked.isReused(SharedRows.Side.RETIRED, "p");
    if (child == null || !child.withCurrent) {
      return "SELECT DISTINCT c.id, 0, 0 %s WHERE %s".formatted(parents, reused);
    }
    return "SELECT DISTINCT c.id, coalesce(cc.id, 0), 0 %s LEFT JOIN %s cc ON %s AND cc.kind <> 'INSERTED' WHERE %s AND (cc.id IS NOT NULL OR NOT %s)"
        .formatted(
            parents,
            child.changes,
            child.isChangeOf("cc", "m", "m"),
            reused,
            child.isAsInAncestor("m"));
  }

  private List<Merger.Dependency> queryDependencies(String query) throws SQLException {
    return sql.list(
        query, row -> new Merger.Dependency(row.getLong(1), row.getLong(2), row.getBoolean(3)));
  }
}
