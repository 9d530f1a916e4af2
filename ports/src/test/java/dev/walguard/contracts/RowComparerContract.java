package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Progress;
import dev.walguard.model.RevertReport;
import dev.walguard.model.RowChange;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link RowComparer}. */
public interface RowComparerContract extends Contract {
  RowComparer.Reasons REASONS =
      new RowComparer.Reasons("constraint", "no parent", "deletes parent", "changes parent");

  @Test
  default void anExcerptHasOnlyTheRowsInItsRanges() throws IOException {
    Path target = ground().folder().resolve("excerpt.db");
    ground().write(target, new byte[0]);
    SchemaRow table =
        new SchemaRow(
            "table",
            "notes",
            "notes",
            2,
            Optional.of("CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT)"));

    port(RowComparer.class)
        .extract(
            copy(NOTES + notes(1, 9)),
            List.of(
                new RowComparer.Excerpt(
                    table,
                    Optional.of(
                        List.of(
                            new RowComparer.RowidRange(2, 3), new RowComparer.RowidRange(9, 9))))),
            target,
            Progress.NONE);

    assertThat(rows(target, "notes"))
        .containsExactly("2|" + body(2), "3|" + body(3), "9|" + body(9));
  }

  @Test
  default void aDiffHasBothVersionsOfEachChangedRow() throws IOException {
    String common = NOTES + notes(1, 2);
    List<RowChange> changes = new ArrayList<>();

    port(RowComparer.class)
        .comparing(
            copy(common),
            copy(common + "UPDATE notes SET body = 'new' WHERE id = 2"),
            Progress.NONE,
            differences -> {
              differences.list("notes", MergerContract.ALL_SIDES);
              differences.rows("notes", 10, changes::add);
              return true;
            });

    assertThat(changes)
        .containsExactly(
            new RowChange(
                "notes", "2", List.of("id", "body"), List.of(2L, body(2)), List.of(2L, "new")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  default void aRevertFiresNoTriggerRejectsWhatBreaksAConstraintAndCountsOnlyIfCommitted(
      boolean commits) throws IOException {
    String common =
        NOTES
            + notes(1, 2)
            + "CREATE UNIQUE INDEX once ON notes(body); CREATE TRIGGER never BEFORE INSERT ON notes WHEN new.id < 3 BEGIN SELECT RAISE(FAIL, 'fired'); END;";
    Path database =
        copy(common + "UPDATE notes SET id = 7 WHERE id = 2; DELETE FROM notes WHERE id = 1");

    List<RevertReport.Conflict> conflicts =
        port(RowComparer.class)
            .reverting(
                database,
                copy(common),
                copy(common + "DELETE FROM notes"),
                Progress.NONE,
                reversal -> {
                  reversal.list("notes", MergerContract.ALL_SIDES);
                  reversal.apply(REASONS);
                  assertThat(reversal.schema()).extracting(SchemaRow::name).contains("never");
                  if (commits) {
                    reversal.commit();
                  }
                  return reversal.conflicts("notes", 10);
                });

    assertThat(conflicts).containsExactly(new RevertReport.Conflict("notes", "2", "constraint"));
    assertThat(rows(database, "notes")).hasSize(commits ? 2 : 1);
  }
}
