package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.merge.MergePlan.Conflict;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.Merger.Change;
import dev.walguard.ports.engine.Merger.Current;
import dev.walguard.ports.engine.Merger.Dependency;
import dev.walguard.ports.engine.Merger.Key;
import dev.walguard.ports.engine.Merger.Kind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class MergePlanTest {
  private final MergePlan plan = new MergePlan();

  private void add(long id, Kind kind, Current current, Key key, MergePlan.Basis basis) {
    plan.add("t", new Merger.Changes(key, List.of(new Change(id, "t", kind, current))), basis);
  }

  private void add(long id, Kind kind, Current current) {
    add(id, kind, current, Key.DECLARED, new MergePlan.Basis(true, true, true, true));
  }

  private List<String> outcomes() {
    Map<Long, String> fates = new TreeMap<>();
    plan.toApply().forEach(change -> fates.put(change.id(), "made"));
    plan.toSetAside()
        .getOrDefault("t", Map.of())
        .forEach(
            (conflict, changes) ->
                changes.forEach(
                    change -> fates.merge(change.id(), conflict.name(), String::concat)));
    return List.copyOf(fates.values());
  }

  @ParameterizedTest
  @CsvSource({
    "INSERTED, NOTHING, ROWID, true, true, made",
    "INSERTED, OTHER, ROWID, true, true, KEY_TAKEN",
    "INSERTED, OTHER, ROWID, false, false, KEY_TAKEN",
    "INSERTED, OTHER, DECLARED, true, true, KEY_TAKEN",
    "INSERTED, OTHER, DECLARED, false, false, DIFFERS",
    "INSERTED, OTHER, NONE, true, true, made",
    "INSERTED, AS_RETIRED, ROWID, true, true, KEY_TAKEN",
    "INSERTED, AS_RETIRED, ROWID, true, false, ''",
    "INSERTED, AS_RETIRED, ROWID, false, true, ''",
    "INSERTED, AS_RETIRED, DECLARED, true, true, KEY_TAKEN",
    "INSERTED, AS_RETIRED, DECLARED, true, false, ''",
    "INSERTED, AS_RETIRED, NONE, true, true, made",
    "UPDATED, AS_ANCESTOR, ROWID, true, true, made",
    "UPDATED, AS_RETIRED, ROWID, true, true, BOTH_CHANGED",
    "UPDATED, AS_RETIRED, ROWID, true, false, ''",
    "UPDATED, OTHER, NONE, true, true, BOTH_CHANGED",
    "UPDATED, NOTHING, ROWID, true, true, DELETED_BY_CURRENT",
    "DELETED, AS_ANCESTOR, ROWID, true, true, made",
    "DELETED, NOTHING, ROWID, true, true, ''",
    "DELETED, OTHER, ROWID, true, true, CHANGED_BY_CURRENT"
  })
  void aChangeIsMadeUnlessItIsThereAlreadyOrTheCurrentSideDisagrees(
      Kind kind, Current current, Key key, boolean ancestor, boolean apart, String expected) {
    add(1, kind, current, key, new MergePlan.Basis(ancestor, true, apart, true));
    assertThat(String.join("", outcomes())).isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void everyChangeToATableThatDiffersIsSetAside(Kind kind) {
    add(1, kind, Current.NOTHING, Key.NONE, new MergePlan.Basis(true, false, true, true));
    assertThat(outcomes()).containsExactly("SCHEMA");
  }

  @Test
  void rowsGoAsideWithTheRowWhoseKeyWasTakenAndSoDoTheirs() {
    add(1, Kind.INSERTED, Current.OTHER);
    add(2, Kind.INSERTED, Current.NOTHING);
    add(3, Kind.INSERTED, Current.NOTHING);
    add(4, Kind.INSERTED, Current.NOTHING);
    plan.applyDependencies(
        List.of(
            new Dependency(2, 1, true),
            new Dependency(3, 2, false),
            new Dependency(1, 3, false),
            new Dependency(9, 1, false)));
    assertThat(outcomes())
        .containsExactly("KEY_TAKEN", "BROKEN_REFERENCE", "BROKEN_REFERENCE", "made");
  }

  @Test
  void aRowMayReferToTheCurrentVersionOfTheSameThing() {
    add(
        1,
        Kind.INSERTED,
        Current.OTHER,
        Key.DECLARED,
        new MergePlan.Basis(false, true, false, true));
    add(2, Kind.UPDATED, Current.OTHER);
    add(3, Kind.INSERTED, Current.NOTHING);
    plan.applyDependencies(
        List.of(
            new Dependency(3, 1, true), new Dependency(3, 2, true), new Dependency(3, 0, true)));
    assertThat(outcomes()).containsExactly("DIFFERS", "BOTH_CHANGED", "made");
  }

  @Test
  void whatNeedsAChangeThatNobodyMadeIsSetAside() {
    add(1, Kind.INSERTED, Current.NOTHING);
    add(2, Kind.DELETED, Current.AS_ANCESTOR);
    plan.applyDependencies(List.of(new Dependency(1, 0, false), new Dependency(2, 0, false)));
    assertThat(outcomes()).containsExactly("BROKEN_REFERENCE", "STILL_NEEDED");
  }

  @Test
  void aRowThatSqliteRefusesTakesItsDependentsAlong() {
    add(1, Kind.INSERTED, Current.NOTHING);
    add(2, Kind.INSERTED, Current.NOTHING);
    plan.applyDependencies(List.of(new Dependency(2, 1, false)));
    assertThat(outcomes()).containsExactly("made", "made");
    plan.markConstraintViolations(Set.of(1L));
    assertThat(outcomes()).containsExactly("BREAKS_RULE", "BROKEN_REFERENCE");
  }

  @Test
  void aRowUnderAReusedKeyGoesAsideWithItsChildrenWhileTheOldRowIsNeeded() {
    add(1, Kind.UPDATED, Current.AS_ANCESTOR);
    add(2, Kind.INSERTED, Current.NOTHING);
    plan.markAsReplacement(new Change(1, "t", Kind.UPDATED, Current.AS_ANCESTOR));
    plan.applyDependencies(List.of(new Dependency(1, 0, false), new Dependency(2, 1, true)));
    assertThat(outcomes()).containsExactly("KEY_STILL_NEEDED", "BROKEN_REFERENCE");
  }

  @ParameterizedTest
  @CsvSource({
    "UPDATED, true, KEY_REUSED_BY_CURRENT",
    "UPDATED, false, BOTH_CHANGED",
    "DELETED, false, CHANGED_BY_CURRENT"
  })
  void aRowThatTheCurrentSideWroteIsAConflictAlthoughItLooksUnchanged(
      Kind kind, boolean reused, String expected) {
    add(1, kind, Current.AS_ANCESTOR);
    plan.markWrittenByCurrent(new Change(1, "t", kind, Current.AS_ANCESTOR), reused);
    assertThat(outcomes()).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "NOTHING, true, false, BOTH_CHANGED",
    "OTHER, true, false, CHANGED_BY_CURRENT BOTH_CHANGED",
    "AS_ANCESTOR, true, false, made made",
    "NOTHING, true, true, made",
    "NOTHING, false, false, made"
  })
  void matchedByContentANewRowMayBeTheUpdateOfARowThatBothSidesRemoved(
      Current removed, boolean apart, boolean sameRowids, String expected) {
    plan.add(
        "t",
        new Merger.Changes(
            Key.NONE,
            List.of(
                new Change(1, "t", Kind.DELETED, removed),
                new Change(2, "t", Kind.INSERTED, Current.NOTHING))),
        new MergePlan.Basis(true, true, apart, sameRowids));
    assertThat(String.join(" ", outcomes())).isEqualTo(expected);
  }

  @Test
  void whereIdsNameOneThingOnlySchemasConflict() {
    add(1, Kind.INSERTED, Current.OTHER);
    add(2, Kind.INSERTED, Current.NOTHING);
    add(3, Kind.INSERTED, Current.NOTHING, Key.ROWID, new MergePlan.Basis(true, false, true, true));
    plan.keepCurrentOnConflict();
    assertThat(outcomes()).containsExactly("made", Conflict.SCHEMA.name());
  }
}
