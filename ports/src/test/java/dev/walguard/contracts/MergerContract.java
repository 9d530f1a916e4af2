package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.Merger;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link Merger}. */
public interface MergerContract extends Contract {
  Merger.Sides ALL_SIDES = new Merger.Sides(true, true, true);

  @Test
  default void theRetiredSidesChangesAreListedAndOnlyThoseThatAreAskedForAreMade()
      throws IOException {
    String common = NOTES + notes(1, 3);
    Path current = copy(common + "UPDATE notes SET body = 'ours' WHERE id = 3");
    Path retired =
        copy(
            common
                + "DELETE FROM notes WHERE id = 1; UPDATE notes SET body = 'two' WHERE id = 2; UPDATE notes SET body = 'theirs' WHERE id = 3;"
                + notes(4, 4));
    String side =
        port(Merger.class)
            .merging(
                current,
                retired,
                Optional.of(copy(common)),
                Progress.NONE,
                comparison -> {
                  Merger.Changes changes = comparison.changes("notes", ALL_SIDES);
                  assertThat(changes.key()).isEqualTo(Merger.Key.ROWID);
                  assertThat(changes.rows())
                      .extracting(Merger.Change::kind, Merger.Change::current)
                      .containsExactlyInAnyOrder(
                          tuple(Merger.Kind.DELETED, Merger.Current.AS_ANCESTOR),
                              tuple(Merger.Kind.UPDATED, Merger.Current.AS_ANCESTOR),
                          tuple(Merger.Kind.UPDATED, Merger.Current.OTHER),
                              tuple(Merger.Kind.INSERTED, Merger.Current.NOTHING));
                  List<Merger.Change> clash =
                      changes.rows().stream()
                          .filter(change -> change.current() == Merger.Current.OTHER)
                          .toList();
                  assertThat(
                          comparison.apply(
                              changes.rows().stream()
                                  .filter(change -> !clash.contains(change))
                                  .toList()))
                      .isEmpty();
                  assertThat(comparison.key(clash.get(0))).isEqualTo("3");
                  comparison.raiseCounters();
                  comparison.setAside(clash, "g", "why");
                  return comparison.setAside(clash, "g", "why");
                });
    assertThat(rows(current, "notes")).containsExactly("2|two", "3|ours", "4|" + body(4));
    assertThat(rows(current, side)).containsExactly("why|g|3|3|theirs");
  }

  @Test
  default void ifOneChangeBreaksARuleNoneIsMadeAndAChildDependsOnItsParent() throws IOException {
    String common =
        "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT); CREATE UNIQUE INDEX once ON notes(body); CREATE TABLE marks(note INTEGER REFERENCES notes);";
    Path current = copy(common + "INSERT INTO notes VALUES (9, 'same')");
    Path retired =
        copy(common + "INSERT INTO notes VALUES (1, 'same'); INSERT INTO marks VALUES (1)");
    port(Merger.class)
        .merging(
            current,
            retired,
            Optional.of(copy(common)),
            Progress.NONE,
            comparison -> {
              Merger.Change note = comparison.changes("notes", ALL_SIDES).rows().get(0);
              Merger.Changes marks = comparison.changes("marks", ALL_SIDES);
              assertThat(marks.key()).isEqualTo(Merger.Key.NONE);
              assertThat(comparison.dependencies())
                  .containsExactly(
                      new Merger.Dependency(marks.rows().get(0).id(), note.id(), false));
              assertThat(comparison.apply(List.of(marks.rows().get(0), note)))
                  .containsExactly(note.id());
              return true;
            });
    assertThat(rows(current, "marks")).isEmpty();
  }

  @Test
  default void withoutTheAncestorAllThatTheCurrentSideLacksIsAnInsert() throws IOException {
    String common =
        "CREATE TABLE tags(name TEXT PRIMARY KEY, uses) WITHOUT ROWID; INSERT INTO tags VALUES ('both', 1);";
    Path current = copy(common + "INSERT INTO tags VALUES ('differs', 1)");
    Path retired =
        copy(common + "INSERT INTO tags VALUES ('differs', 2); INSERT INTO tags VALUES ('new', 1)");
    List<String> listed =
        port(Merger.class)
            .merging(
                current,
                retired,
                Optional.empty(),
                Progress.NONE,
                comparison -> {
                  List<String> found = new ArrayList<>();
                  for (Merger.Change change :
                      comparison.changes("tags", new Merger.Sides(false, true, false)).rows()) {
                    found.add(
                        comparison.key(change) + " " + change.kind() + " " + change.current());
                  }
                  return found;
                });
    assertThat(listed)
        .containsExactlyInAnyOrder("'differs' INSERTED OTHER", "'new' INSERTED NOTHING");
  }
}
