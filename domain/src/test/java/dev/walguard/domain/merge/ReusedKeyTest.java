package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.fakes.Program;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SharedRows;
import dev.walguard.ports.engine.SharedRows.Side;
import dev.walguard.ports.engine.SharedRows.Trace;
import dev.walguard.ports.engine.SharedRows.Version;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests what a merge does about rows whose key was reused, or that were changed back. */
class ReusedKeyTest extends RetiredWalTestBase {
  /** What one side did to a row of the ancestor. */
  enum Story {
    UNTOUCHED(true, false, null),
    UPDATED(true, true, Trace.CHANGED),
    CHANGED_BACK(true, false, Trace.CHANGED),
    DELETED(false, true, Trace.ABSENT),
    REUSED(true, true, Trace.ABSENT),
    REUSED_ALIKE(true, false, Trace.ABSENT);

    private final boolean exists;
    private final boolean changed;
    private final Trace trace;

    Story(boolean exists, boolean changed, Trace trace) {
      this.exists = exists;
      this.changed = changed;
      this.trace = trace;
    }

    Version version() {
      return new Version(exists, changed, false, Optional.empty());
    }
  }

  private static final Version UNCERTAIN =
      new Version(true, true, false, Optional.of(new SharedRows.Evidence(false, false, false)));
  private static final MergePlan.Basis BASIS = new MergePlan.Basis(true, true, true, true);

  private final ScriptedRows rows = new ScriptedRows(disk);
  private final MergePlan plan = new MergePlan();
  private boolean completeHistory = true;

  private SharedRows.Row row(long id, Story retired, Story current, boolean alike) {
    Optional.ofNullable(retired.trace).ifPresent(trace -> rows.traces(Side.RETIRED).put(id, trace));
    Optional.ofNullable(current.trace).ifPresent(trace -> rows.traces(Side.CURRENT).put(id, trace));
    if (retired.changed) {
      rows.changes.put(
          id,
          new Merger.Change(
              id,
              "notes",
              retired.exists ? Merger.Kind.UPDATED : Merger.Kind.DELETED,
              current.changed ? Merger.Current.OTHER : Merger.Current.AS_ANCESTOR));
    }
    return new SharedRows.Row(id, "notes", retired.version(), current.version(), alike);
  }

  private List<String> check(boolean noSharedCommits, SharedRows.Row... oneEachRound)
      throws IOException {
    Arrays.stream(oneEachRound).map(List::of).forEach(rows.rounds::add);
    plan.add(
        "notes", new Merger.Changes(Merger.Key.ROWID, List.copyOf(rows.changes.values())), BASIS);
    MergeHistory history =
        app.get(MergeHistory.Factory.class)
            .create(
                app.get(WorkspaceOpener.class).open(db.folder(), Progress.NONE),
                db.main(),
                new MergeHistory.Commits(List.of(), completeHistory),
                new MergeHistory.Commits(List.of(), true));
    return new MergeKeyCheck(rows, history, plan, noSharedCommits).run();
  }

  private String outcome() {
    List<String> outcomes = new ArrayList<>();
    plan.toApply().forEach(change -> outcomes.add("applied"));
    plan.toSetAside()
        .getOrDefault("notes", Map.of())
        .keySet()
        .forEach(conflict -> outcomes.add(conflict.name()));
    return String.join(" ", outcomes);
  }

  /** Gives the merges of this test's rescues the scripted rows. */
  private void trackRows() {
    app.program.hook(
        call -> {
          if (!call.name().equals("Merger.merging")) {
            return call.proceed();
          }
          List<Object> arguments = new ArrayList<>(call.arguments());
          Merger.Work<?> work = (Merger.Work<?>) arguments.get(4);
          arguments.set(4, (Merger.Work<?>) comparison -> work.run(tracking(comparison)));
          return new Program.Call(call.port(), call.target(), call.method(), arguments).proceed();
        });
  }

  private Merger.Comparison tracking(Merger.Comparison comparison) {
    return (Merger.Comparison)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Merger.Comparison.class},
            (proxy, method, arguments) ->
                method.getName().equals("sharedRows")
                    ? Optional.of(rows)
                    : method.invoke(comparison, arguments));
  }

  @ParameterizedTest
  @CsvSource({
    "UPDATED, UNTOUCHED, applied",
    "REUSED, UNTOUCHED, applied",
    "REUSED_ALIKE, UNTOUCHED, applied",
    "CHANGED_BACK, UNTOUCHED, ''",
    "UNTOUCHED, UPDATED, ''",
    "UNTOUCHED, REUSED, ''",
    "CHANGED_BACK, UPDATED, BOTH_CHANGED",
    "CHANGED_BACK, CHANGED_BACK, BOTH_CHANGED",
    "UPDATED, CHANGED_BACK, BOTH_CHANGED",
    "DELETED, CHANGED_BACK, CHANGED_BY_CURRENT",
    "UPDATED, REUSED_ALIKE, KEY_REUSED_BY_CURRENT"
  })
  void aWriteCountsEvenIfItLeftTheAncestorsValues(Story retired, Story current, String expected)
      throws Exception {
    assertThat(check(true, row(1, retired, current, false))).isEmpty();
    assertThat(outcome()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "REUSED, UNTOUCHED, RETIRED",
    "UNTOUCHED, REUSED, CURRENT",
    "DELETED, REUSED, CURRENT",
    "REUSED, DELETED, RETIRED"
  })
  void theComparisonLearnsWhichSideReusedAKey(Story retired, Story current, Side side)
      throws Exception {
    check(true, row(1, retired, current, false));

    assertThat(rows.reusedBy).containsExactly(side);
  }

  @ParameterizedTest
  @CsvSource({"REUSED, KEY_STILL_NEEDED", "UPDATED, BROKEN_REFERENCE"})
  void aRowUnderAReusedKeyIsSetAsideForItsOwnReason(Story retired, String reason) throws Exception {
    check(true, row(1, retired, Story.UNTOUCHED, false));
    plan.applyDependencies(List.of(new Merger.Dependency(1, 0, false)));

    assertThat(outcome()).isEqualTo(reason);
  }

  @ParameterizedTest
  @CsvSource({"true, true, BOTH_CHANGED", "false, false, BOTH_CHANGED", "false, true, ''"})
  void aRowThatIsAlikeOnBothSidesMayComeFromASharedCommit(
      boolean noSharedCommits, boolean alike, String expected) throws Exception {
    check(noSharedCommits, row(1, Story.CHANGED_BACK, Story.CHANGED_BACK, alike));

    assertThat(outcome()).isEqualTo(expected);
  }

  @Test
  void rowsThatAnAddedChangeRefersToAreCheckedToo() throws Exception {
    check(
        true,
        row(1, Story.REUSED_ALIKE, Story.UNTOUCHED, true),
        row(2, Story.REUSED_ALIKE, Story.UNTOUCHED, true));

    assertThat(outcome()).isEqualTo("applied applied");
  }

  @ParameterizedTest
  @CsvSource({"notes, true, true", "notes, false, false", "other, true, false"})
  void unknownCommitsAreADoubtOnlyIfAMergedRowStillExists(
      String table, boolean exists, boolean doubted) throws Exception {
    completeHistory = false;
    Version version = (exists ? Story.UPDATED : Story.DELETED).version();

    assertThat(check(true, new SharedRows.Row(1, table, version, version, false)))
        .isEqualTo(doubted ? List.of(MergeMessages.COMMITS_NOT_CHECKED) : List.of());
  }

  @ParameterizedTest
  @CsvSource({"RETIRED, true", "RETIRED, false", "CURRENT, true", "CURRENT, false"})
  void anUpdateThatMayBeAReuseIsADoubtIfTheOtherSideRefersToTheRow(Side updater, boolean referredTo)
      throws Exception {
    Version other = new Version(true, false, referredTo, Optional.empty());
    SharedRows.Row row =
        updater == Side.RETIRED
            ? new SharedRows.Row(1, "notes", UNCERTAIN, other, false)
            : new SharedRows.Row(1, "notes", other, UNCERTAIN, false);

    assertThat(check(true, row))
        .hasSize(referredTo ? 1 : 0)
        .allMatch(doubt -> doubt.startsWith("A row of table notes was changed in either"));
  }

  @Test
  void aRescueInspectsBothSidesCommitsAndReportsTheDoubt() throws Exception {
    split(TWO_TABLES, "UPDATE notes SET body = 'new' WHERE id = 1", tag(9, "current"));
    rows.rounds.add(
        List.of(
            new SharedRows.Row(
                1, "notes", UNCERTAIN, new Version(true, false, true, Optional.empty()), false)));
    trackRows();

    assertThat(only(app.rescue()).doubts())
        .containsExactly(MergeMessages.uncertainIdentity("notes"));
    assertThat(rows.inspections)
        .extracting(ScriptedRows.Inspection::side, ScriptedRows.Inspection::notes)
        .containsExactly(
            tuple(Side.RETIRED, List.of("1|new", "2|n002")),
            tuple(Side.CURRENT, List.of("1|n001", "2|n002")));
  }
}
