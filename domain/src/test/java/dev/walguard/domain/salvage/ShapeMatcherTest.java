package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.KeyedRecords.cells;
import static dev.walguard.domain.salvage.KeyedRecords.column;
import static dev.walguard.domain.salvage.KeyedRecords.shape;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShapeMatcherTest {
  private static final RecordLayout.Field ANY = column("");
  private static final RecordLayout.Field REQUIRED =
      new RecordLayout.Field("r", 1, "", true, false, "BINARY", false);
  private static final RecordLayout.Field ALIAS =
      new RecordLayout.Field("id", 1, "INTEGER", false, true, "BINARY", false);
  private static final RecordLayout.Field ROWID =
      new RecordLayout.Field("", RecordLayout.ROWID, "", true, false, "BINARY", false);

  private static ShapeMatcher table(RecordLayout.Field... fields) {
    return new ShapeMatcher(shape(RecordLayout.Kind.TABLE, 0, fields));
  }

  private static ShapeMatcher.Grade grade(ShapeMatcher fit, Object... values) throws IOException {
    return fit.grade(cells(Entry.of(1, values)));
  }

  @ParameterizedTest
  @CsvSource({
    "bigint, NATURAL, POSSIBLE, POSSIBLE, POSSIBLE",
    "VARCHAR(9), IMPOSSIBLE, IMPOSSIBLE, NATURAL, POSSIBLE",
    "CLOB, IMPOSSIBLE, IMPOSSIBLE, NATURAL, POSSIBLE",
    "TEXT, IMPOSSIBLE, IMPOSSIBLE, NATURAL, POSSIBLE",
    "BLOB, POSSIBLE, POSSIBLE, POSSIBLE, NATURAL",
    "REAL, NATURAL, NATURAL, POSSIBLE, POSSIBLE",
    "FLOAT, NATURAL, NATURAL, POSSIBLE, POSSIBLE",
    "DOUBLE, NATURAL, NATURAL, POSSIBLE, POSSIBLE",
    "DECIMAL, NATURAL, NATURAL, POSSIBLE, POSSIBLE",
    "DATETIME, NATURAL, NATURAL, NATURAL, NATURAL",
    "POINT, NATURAL, NATURAL, NATURAL, NATURAL",
    "'', NATURAL, NATURAL, NATURAL, NATURAL"
  })
  void aDeclaredTypeGradesEachKindOfValue(
      String type,
      ShapeMatcher.Grade integer,
      ShapeMatcher.Grade real,
      ShapeMatcher.Grade text,
      ShapeMatcher.Grade blob)
      throws IOException {
    ShapeMatcher fit = table(column(type));

    assertThat(
            List.of(
                grade(fit, 1),
                grade(fit, 1.5),
                grade(fit, "a"),
                grade(fit, new byte[1]),
                grade(fit, SqlValue.NULL)))
        .containsExactly(integer, real, text, blob, ShapeMatcher.Grade.NATURAL);
  }

  @Test
  void aRecordMayLackOnlyColumnsThatCouldHaveBeenAddedSince() throws IOException {
    ShapeMatcher fit = table(ANY, REQUIRED, ANY);

    assertThat(grade(fit, 1)).isEqualTo(ShapeMatcher.Grade.IMPOSSIBLE);
    assertThat(grade(fit, 1, 2)).isEqualTo(ShapeMatcher.Grade.POSSIBLE);
    assertThat(grade(fit, 1, 2, 3)).isEqualTo(ShapeMatcher.Grade.NATURAL);
    assertThat(grade(fit, 1, 2, 3, 4)).isEqualTo(ShapeMatcher.Grade.IMPOSSIBLE);
    assertThat(grade(table(ANY, ANY), 1)).isEqualTo(ShapeMatcher.Grade.POSSIBLE);
    assertThat(grade(table(ANY, ALIAS), 1)).isEqualTo(ShapeMatcher.Grade.IMPOSSIBLE);
    assertThat(grade(new ShapeMatcher(shape(RecordLayout.Kind.KEYED_TABLE, 2, ANY, ANY)), 1))
        .isEqualTo(ShapeMatcher.Grade.IMPOSSIBLE);
  }

  @Test
  void aRecordWhoseHeaderIsCutOffOrThatBreaksNotNullIsMerelyPossible() throws IOException {
    assertThat(grade(table(REQUIRED))).isEqualTo(ShapeMatcher.Grade.POSSIBLE);
    assertThat(grade(table(REQUIRED, ANY), SqlValue.NULL, 1))
        .isEqualTo(ShapeMatcher.Grade.POSSIBLE);
  }

  @Test
  void aRowidIsNullInItsTableAndAnIntegerInAnIndex() throws IOException {
    ShapeMatcher index = new ShapeMatcher(shape(RecordLayout.Kind.INDEX, 2, ANY, ROWID));

    assertThat(grade(table(ALIAS), SqlValue.NULL)).isEqualTo(ShapeMatcher.Grade.NATURAL);
    assertThat(grade(table(ALIAS), 1)).isEqualTo(ShapeMatcher.Grade.IMPOSSIBLE);
    assertThat(grade(index, "a", 1)).isEqualTo(ShapeMatcher.Grade.NATURAL);
    assertThat(grade(index, "a", "b")).isEqualTo(ShapeMatcher.Grade.IMPOSSIBLE);
  }

  @Test
  void aPageGetsTheGradeOfMoreThanHalfOfItsCells() throws IOException {
    ShapeMatcher fit = table(column("TEXT"));
    Entry good = Entry.of(1, "a");
    Entry bad = Entry.of(2, 7);

    assertThat(fit.grade(cells(good, good, bad))).isEqualTo(ShapeMatcher.Grade.NATURAL);
    assertThat(fit.grade(cells(good, bad))).isEqualTo(ShapeMatcher.Grade.POSSIBLE);
    assertThat(fit.grade(cells(good, bad, bad))).isEqualTo(ShapeMatcher.Grade.IMPOSSIBLE);
    assertThat(fit.anyPossible(cells(bad, bad, good))).isTrue();
    assertThat(fit.anyPossible(cells(bad, bad))).isFalse();
  }
}
