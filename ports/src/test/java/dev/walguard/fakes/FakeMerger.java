package dev.walguard.fakes;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SharedRows;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares fake databases. */
public final class FakeMerger implements Merger {
  private final Disk disk;

  FakeMerger(Disk disk) {
    this.disk = disk;
  }

  @Override
  public <T> T merging(
      Path current, Path retired, Optional<Path> ancestor, Progress progress, Work<T> work)
      throws IOException {
    Three sides =
        new Three(
            Tables.read(disk.read(current)),
            Tables.read(disk.read(retired)),
            ancestor.isPresent() ? Tables.read(disk.read(ancestor.get())) : null);
    T result = work.run(sides);
    FakeSqlRepairs.save(disk, current, sides.current);
    return result;
  }

  /**
   * A change, with the row as the retired side has it or had it, and the current one under its key.
   */
  private record Listed(Change change, String table, Key key, Entry row, Optional<Entry> own) {}

  private static final class Three implements Comparison {
    private final Tables retired;
    private final Tables ancestor;
    private final List<Listed> listed = new ArrayList<>();
    private Tables current;

    Three(Tables current, Tables retired, Tables ancestor) {
      this.current = current;
      this.retired = retired;
      this.ancestor = ancestor;
    }

    @Override
    public Changes changes(String name, Sides sides) throws IOException {
      String table =
          retired.row(name).filter(Dialect::isVirtual).isPresent() ? name + "_node" : name;
      RecordLayout shape = retired.shape(table);
      Key key =
          shape.kind() == RecordLayout.Kind.KEYED_TABLE
              ? Key.DECLARED
              : shape.fields().stream().anyMatch(RecordLayout.Field::rowidAlias)
                  ? Key.ROWID
                  : Key.NONE;
      boolean byContent =
          key == Key.NONE && sides.withCurrent() && !(sides.withAncestor() && sides.sameRowids());
      Map<Object, Entry> theirs = byKey(retired.entries(table), key, byContent);
      Map<Object, Entry> common =
          byKey(sides.withAncestor() ? ancestor.entries(table) : List.of(), key, byContent);
      Map<Object, Entry> ours =
          byKey(sides.withCurrent() ? current.entries(table) : List.of(), key, byContent);
      int before = listed.size();
      for (Object id :
          Stream.concat(theirs.keySet().stream(), common.keySet().stream()).distinct().toList()) {
        Optional<List<SqlValue>> wanted = Optional.ofNullable(theirs.get(id)).map(Entry::values);
        Optional<List<SqlValue>> old = Optional.ofNullable(common.get(id)).map(Entry::values);
        Optional<List<SqlValue>> own = Optional.ofNullable(ours.get(id)).map(Entry::values);
        if (!wanted.equals(sides.withAncestor() ? old : own)
            && !(byContent && wanted.equals(own))) {
          Kind kind =
              wanted.isEmpty() ? Kind.DELETED : old.isEmpty() ? Kind.INSERTED : Kind.UPDATED;
          Current state =
              own.isEmpty()
                  ? Current.NOTHING
                  : own.equals(wanted)
                      ? Current.AS_RETIRED
                      : own.equals(old) ? Current.AS_ANCESTOR : Current.OTHER;
          listed.add(
              new Listed(
                  new Change(listed.size() + 1, name, kind, state),
                  table,
                  key,
                  theirs.getOrDefault(id, common.get(id)),
                  Optional.ofNullable(ours.get(id))));
        }
      }
      return new Changes(key, listed.stream().skip(before).map(Listed::change).toList());
    }

    @Override
    public Optional<SharedRows> sharedRows() {
      return Optional.empty();
    }

    @Override
    public List<Dependency> dependencies() throws IOException {
      List<Dependency> all = new ArrayList<>();
      for (Reference key : Reference.in(retired)) {
        for (Listed child : changesOf(key.child(), false)) {
          long on =
              changesOf(key.parent(), false).stream()
                  .filter(parent -> key.refers(child.row, parent.row))
                  .mapToLong(parent -> parent.change.id())
                  .findFirst()
                  .orElse(0);
          if (on != 0 || (key.dangles(current, child.row) && !key.dangles(retired, child.row))) {
            all.add(new Dependency(child.change.id(), on, !key.dangles(current, child.row)));
          }
        }
      }
      for (Reference key : Reference.in(current)) {
        for (Listed parent : changesOf(key.parent(), true)) {
          for (Entry row :
              current.entries(key.child().name()).stream()
                  .filter(row -> key.refers(row, parent.row))
                  .toList()) {
            all.add(
                new Dependency(
                    parent.change.id(),
                    listed.stream()
                        .filter(
                            child ->
                                child.table.equals(key.child().name())
                                    && child.change.kind() != Kind.INSERTED
                                    && child.own.equals(Optional.of(row)))
                        .mapToLong(child -> child.change.id())
                        .findFirst()
                        .orElse(0),
                    false));
          }
        }
      }
      return all;
    }

    @Override
    public Set<Long> apply(List<Change> changes) throws IOException {
      Tables trial = Tables.read(current.sheets().bytes());
      Set<Long> refused = new HashSet<>();
      for (Listed each :
          changes.stream()
              .map(this::find)
              .filter(found -> found.change.kind() != Kind.INSERTED)
              .toList()) {
        trial.delete(each.table, each.own.orElseThrow());
      }
      for (Listed each :
          changes.stream()
              .map(this::find)
              .filter(found -> found.change.kind() != Kind.DELETED)
              .toList()) {
        boolean taken =
            each.key == Key.NONE
                && trial.entries(each.table).stream()
                    .anyMatch(row -> row.rowid() == each.row.rowid());
        try {
          boolean virtual = !each.table.equals(each.change.table());
          trial.insert(
              each.change.table(),
              taken ? 0 : each.row.rowid(),
              virtual
                  ? List.of(SqlValue.integer(each.row.rowid()), each.row.values().get(1))
                  : each.row.values());
        } catch (EngineFailure e) {
          refused.add(each.change.id());
        }
      }
      current = refused.isEmpty() ? trial : current;
      return refused;
    }

    @Override
    public String setAside(List<Change> changes, String generation, String reason)
        throws IOException {
      String side = "walguard_conflicts_" + changes.get(0).table();
      RecordLayout shape = retired.shape(find(changes.get(0)).table);
      if (current.row(side).isEmpty()) {
        current.run(
            "CREATE TABLE "
                + side
                + "(walguard_reason, walguard_generation, walguard_rowid"
                + shape.fields().stream()
                    .map(field -> ", " + field.name())
                    .collect(Collectors.joining())
                + ")");
      }
      for (Entry row : changes.stream().map(change -> find(change).row).toList()) {
        List<SqlValue> values =
            new ArrayList<>(
                Entry.of(
                        0,
                        reason,
                        generation,
                        shape.kind() == RecordLayout.Kind.TABLE ? row.rowid() : null)
                    .values());
        shape.fields().forEach(field -> values.add(Tables.value(shape, row, field.column())));
        if (current.entries(side).stream()
            .noneMatch(
                known ->
                    known
                        .values()
                        .subList(1, values.size())
                        .equals(values.subList(1, values.size())))) {
          current.insert(side, 0, values);
        }
      }
      return side;
    }

    @Override
    public String key(Change change) {
      Listed found = find(change);
      SqlValue key =
          found.key == Key.DECLARED
              ? found.row.values().get(0)
              : SqlValue.integer(found.row.rowid());
      return key.storage() == SqlValue.Storage.TEXT ? "'" + Entry.text(key) + "'" : Entry.text(key);
    }

    /** A fake store is not kept in tables, so none lacks a session. */
    @Override
    public boolean mendSessions(Map<String, Merger.Choice> choices) {
      return false;
    }

    @Override
    public void raiseCounters() throws IOException {
      String counters = "sqlite_sequence";
      for (Entry theirs :
          current.row(counters).isPresent() && retired.row(counters).isPresent()
              ? retired.entries(counters)
              : List.<Entry>of()) {
        current
            .entries(counters)
            .replaceAll(
                own ->
                    own.values().get(0).equals(theirs.values().get(0))
                            && own.values().get(1).bits() < theirs.values().get(1).bits()
                        ? Entry.of(own.rowid(), theirs.values())
                        : own);
      }
    }

    private Listed find(Change change) {
      return listed.get((int) change.id() - 1);
    }

    private List<Listed> changesOf(RecordLayout table, boolean deletions) {
      return listed.stream()
          .filter(
              each ->
                  each.table.equals(table.name())
                      && (each.change.kind() == Kind.DELETED) == deletions)
          .toList();
    }

    private static Map<Object, Entry> byKey(List<Entry> rows, Key key, boolean byContent) {
      Map<Object, Entry> keyed = new LinkedHashMap<>();
      Map<List<SqlValue>, Integer> copies = new HashMap<>();
      rows.forEach(
          row ->
              keyed.put(
                  byContent
                      ? List.of(row.values(), copies.merge(row.values(), 1, Integer::sum))
                      : key == Key.DECLARED ? row.values().get(0) : row.rowid(),
                  row));
      return keyed;
    }
  }
}
