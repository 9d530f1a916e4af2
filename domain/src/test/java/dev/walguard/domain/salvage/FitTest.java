package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.KeyedRecords.cells;
import static dev.walguard.domain.salvage.KeyedRecords.column;
import static dev.walguard.domain.salvage.KeyedRecords.shape;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.ports.Shape;
import dev.walguard.ports.pages.Datum;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FitTest {
  private static final Shape.Field ANY = column("");
  private static final Shape.Field REQUIRED =
      new Shape.Field("r", 1, "", true, false, "BINARY", false);
  private static final Shape.Field ALIAS =
      new Shape.Field("id", 1, "INTEGER", false, true, "BINARY", false);
  private static final Shape.Field ROWID =
      new Shape.Field("", Shape.ROWID, "", true, false, "BINARY", false);

  private static Fit table(Shape.Field... fields) {
    return new Fit(shape(Shape.Kind.TABLE, 0, fields));
  }

  private static Fit.Grade grade(Fit fit, Object... values) throws IOException {
    return fit.of(cells(Entry.of(1, values)));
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
      String type, Fit.Grade integer, Fit.Grade real, Fit.Grade text, Fit.Grade blob)
      throws IOException {
    Fit fit = table(column(type));

    assertThat(
            List.of(
                grade(fit, 1),
                grade(fit, 1.5),
                grade(fit, "a"),
                grade(fit, new byte[1]),
                grade(fit, Datum.NULL)))
        .containsExactly(integer, real, text, blob, Fit.Grade.NATURAL);
  }

  @Test
  void aRecordMayLackOnlyColumnsThatCouldHaveBeenAddedSince() throws IOException {
    Fit fit = table(ANY, REQUIRED, ANY);

    assertThat(grade(fit, 1)).isEqualTo(Fit.Grade.IMPOSSIBLE);
    assertThat(grade(fit, 1, 2)).isEqualTo(Fit.Grade.POSSIBLE);
    assertThat(grade(fit, 1, 2, 3)).isEqualTo(Fit.Grade.NATURAL);
    assertThat(grade(fit, 1, 2, 3, 4)).isEqualTo(Fit.Grade.IMPOSSIBLE);
    assertThat(grade(table(ANY, ANY), 1)).isEqualTo(Fit.Grade.POSSIBLE);
    assertThat(grade(table(ANY, ALIAS), 1)).isEqualTo(Fit.Grade.IMPOSSIBLE);
    assertThat(grade(new Fit(shape(Shape.Kind.KEYED_TABLE, 2, ANY, ANY)), 1))
        .isEqualTo(Fit.Grade.IMPOSSIBLE);
  }

  @Test
  void aRecordWhoseHeaderIsCutOffOrThatBreaksNotNullIsMerelyPossible() throws IOException {
    assertThat(grade(table(REQUIRED))).isEqualTo(Fit.Grade.POSSIBLE);
    assertThat(grade(table(REQUIRED, ANY), Datum.NULL, 1)).isEqualTo(Fit.Grade.POSSIBLE);
  }

  @Test
  void aRowidIsNullInItsTableAndAnIntegerInAnIndex() throws IOException {
    Fit index = new Fit(shape(Shape.Kind.INDEX, 2, ANY, ROWID));

    assertThat(grade(table(ALIAS), Datum.NULL)).isEqualTo(Fit.Grade.NATURAL);
    assertThat(grade(table(ALIAS), 1)).isEqualTo(Fit.Grade.IMPOSSIBLE);
    assertThat(grade(index, "a", 1)).isEqualTo(Fit.Grade.NATURAL);
    assertThat(grade(index, "a", "b")).isEqualTo(Fit.Grade.IMPOSSIBLE);
  }

  @Test
  void aPageGetsTheGradeOfMoreThanHalfOfItsCells() throws IOException {
    Fit fit = table(column("TEXT"));
    Entry good = Entry.of(1, "a");
    Entry bad = Entry.of(2, 7);

    assertThat(fit.of(cells(good, good, bad))).isEqualTo(Fit.Grade.NATURAL);
    assertThat(fit.of(cells(good, bad))).isEqualTo(Fit.Grade.POSSIBLE);
    assertThat(fit.of(cells(good, bad, bad))).isEqualTo(Fit.Grade.IMPOSSIBLE);
    assertThat(fit.anyPossible(cells(bad, bad, good))).isTrue();
    assertThat(fit.anyPossible(cells(bad, bad))).isFalse();
  }
}
