package dev.walguard.domain.merge;

import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Tables;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SharedRows;
import dev.walguard.ports.format.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A tracker of the ancestor's rows whose answers a test sets, and which notes what it is told. */
final class ScriptedRows implements SharedRows {
  /** A side's state after one commit. */
  record Inspection(Side side, List<String> notes, List<Integer> writtenPages) {}

  /** The rows that each call of {@link #listMore} returns. */
  final Deque<List<Row>> rounds = new ArrayDeque<>();

  final Map<Side, Map<Long, Trace>> traces =
      Map.of(Side.RETIRED, new HashMap<>(), Side.CURRENT, new HashMap<>());
  final Map<Long, Merger.Change> changes = new HashMap<>();
  final Set<Side> reusedBy = new HashSet<>();
  final List<Inspection> inspections = new ArrayList<>();

  /** The number of the inspection that finds a damaged state, counted from 1. */
  int damagedInspection;

  private final Disk disk;

  ScriptedRows(Disk disk) {
    this.disk = disk;
  }

  @Override
  public List<Row> listMore() {
    return rounds.isEmpty() ? List.of() : rounds.remove();
  }

  @Override
  public boolean inspect(Side side, Path state, BitSet writtenPages) throws IOException {
    inspections.add(
        new Inspection(
            side,
            Tables.read(disk.read(state)).rows("notes"),
            writtenPages.stream().boxed().toList()));
    return inspections.size() != damagedInspection;
  }

  @Override
  public Map<Long, Trace> traces(Side side) {
    return traces.get(side);
  }

  @Override
  public Optional<Merger.Change> changeOf(Row row) {
    return Optional.ofNullable(changes.get(row.id()));
  }

  @Override
  public Merger.Change addChange(Row row) {
    Merger.Current current =
        row.current().changed() ? Merger.Current.OTHER : Merger.Current.AS_ANCESTOR;
    changes.put(row.id(), new Merger.Change(row.id(), row.table(), Merger.Kind.UPDATED, current));
    return changes.get(row.id());
  }

  @Override
  public void markReused(Side side, Row row) {
    reusedBy.add(side);
  }
}
