package dev.walguard.fakes;

import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.SqlValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A foreign key, which refers to its parent's first column. */
record Reference(RecordLayout child, int column, RecordLayout parent) {
  static List<Reference> in(Tables tables) throws EngineFailure {
    List<Reference> keys = new ArrayList<>();
    for (RecordLayout child :
        tables.shapes.values().stream()
            .filter(shape -> shape.kind() != RecordLayout.Kind.INDEX)
            .toList()) {
      List<String> columns = Dialect.columns(tables.row(child.name()).orElseThrow());
      for (int i = 0; i < columns.size(); i++) {
        Optional<String> parent =
            Dialect.after("REFERENCES ", columns.get(i)).filter(tables.shapes::containsKey);
        if (parent.isPresent()) {
          keys.add(new Reference(child, i, tables.shape(parent.get())));
        }
      }
    }
    return keys;
  }

  boolean refers(Entry row, Entry parentRow) {
    return Tables.value(child, row, column).equals(Tables.value(parent, parentRow, 0));
  }

  boolean dangles(Tables side, Entry row) {
    return !Tables.value(child, row, column).equals(SqlValue.NULL)
        && side.trees.getOrDefault(parent.name(), List.of()).stream()
            .noneMatch(other -> refers(row, other));
  }
}
