package dev.walguard.domain.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.fakes.Sheet;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests what follows from the check of a database that is open. */
class OpenDatabaseChecksTest {
  private static final Path DATABASE = Path.of("app.db");

  private static List<Object> announced(boolean checked, Finding... findings) {
    List<Object> parts = new ArrayList<>();
    OpenDatabaseChecks.announce(
        (type, cause, message, location) -> parts.addAll(List.of(type, cause, message)),
        DATABASE,
        new ContentCheck.Result(checked, List.of(findings)));
    return parts;
  }

  @ParameterizedTest
  @CsvSource({
    "PROBLEM, TABLE, true, true",
    "PROBLEM, FTS_INDEX, true, false",
    "NOTE, TABLE, false, false"
  })
  void anyProblemCallsForRepairButOnlyStructuralDamageHaltsWrites(
      Finding.Severity severity, Finding.Kind kind, boolean repairs, boolean halts) {
    ContentCheck.Result result =
        new ContentCheck.Result(
            true,
            List.of(new Finding(severity, kind, Optional.empty(), "Found.", Finding.Remedy.NONE)));
    assertThat(OpenDatabaseChecks.callsForRepair(result)).isEqualTo(repairs);
    assertThat(OpenDatabaseChecks.haltsWrites(result)).isEqualTo(halts);
  }

  @Test
  void databaseStaysDamagedOnlyIfItsRepairNeedsConsent() throws Exception {
    World world = new World();
    world.create(World.NOTES + World.notes(1, 12));
    assertThat(OpenDatabaseChecks.staysDamaged(world.app().jobs().repair())).isFalse();
    world.save(world.sheets().set(world.sheets().leaves("notes").get(1), Sheet.ZEROED));
    assertThat(OpenDatabaseChecks.staysDamaged(world.app().jobs().repair())).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"true, nothing wrong", "false, that it could not be read"})
  void checkWithoutProblemsSaysWhetherItCouldReadTheDatabase(boolean checked, String words) {
    assertThat(announced(checked))
        .containsExactly(Event.Type.CHECKED, Optional.empty(), "A check of app.db found " + words);
  }

  @ParameterizedTest
  @CsvSource({"FTS_INDEX, FTS_INDEX", "TABLE, CORRUPT"})
  void causeSaysWhetherOnlyFullTextIndexesAreDamaged(Finding.Kind second, Cause cause) {
    assertThat(
            announced(
                true,
                Finding.problem(Finding.Kind.FTS_INDEX, "One."),
                Finding.problem(second, "Two.")))
        .containsExactly(
            Event.Type.DAMAGE_FOUND,
            Optional.of(cause),
            "A check of app.db found 2 problems. Run: walguard doctor app.db");
  }
}
