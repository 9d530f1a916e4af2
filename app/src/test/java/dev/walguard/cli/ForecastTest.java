package dev.walguard.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What doctor says of a repair is what the repair then does. */
@EnabledOnOs(OS.LINUX)
class ForecastTest {
  @RegisterExtension final Rig rig = new Rig();

  @BeforeEach
  void create() throws SQLException {
    Rig.script(
        rig.db,
        "PRAGMA synchronous = OFF; CREATE TABLE sessions(id TEXT PRIMARY KEY, title NOT NULL); CREATE TABLE messages(id INTEGER PRIMARY KEY, session, body); CREATE INDEX by_session ON messages(session); INSERT INTO sessions SELECT 's' || i, 'title ' || i"
            + Damage.series(300)
            + "; INSERT INTO messages SELECT i, 's' || (i % 300), printf('%.*c', i, 'x')"
            + Damage.series(300));
  }

  @Test
  void aDuplicateKeyThatLooksLikeIndexDamageIsForecastAsALoss() throws Exception {
    String bytes = Files.readString(rig.db, ISO_8859_1);
    Files.writeString(rig.db, bytes.replace("s111title 111", "s112title 111"), ISO_8859_1);

    assertThat(forecastIsBorneOut()).isEqualTo(Exit.REFUSED);
    Cli.inProcess("repair", rig.db, "--accept-loss");
    assertThat(Rig.query(rig.db, "SELECT title FROM sessions WHERE id = 's112'"))
        .containsExactly("title 112");
  }

  static java.util.stream.IntStream seeds() {
    return java.util.stream.IntStream.range(0, Integer.getInteger("forecast.seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomDamageIsForecastRight(int seed) throws Exception {
    Random random = new Random(seed);
    int pages = (int) (Files.size(rig.db) / Damage.pageSize(rig.db));
    long start = Damage.offset(rig.db, 1 + random.nextInt(pages));
    byte[] garbage = new byte[1 + random.nextInt(40)];
    random.nextBytes(garbage);
    // A page's structure is at its start, and its first cells are at its end.
    Damage.write(rig.db, start + random.nextInt(20) + (random.nextBoolean() ? 0 : 4030), garbage);

    forecastIsBorneOut();
  }

  /** Returns the exit code of the repair. */
  private int forecastIsBorneOut() throws SQLException {
    Cli doctor = Cli.inProcess("doctor", rig.db, "--json");
    List<String> remedies =
        doctor.json().getAsJsonArray("findings").asList().stream()
            .map(finding -> finding.getAsJsonObject().get("repair").getAsString())
            .toList();
    Cli repair = Cli.inProcess("repair", rig.db);
    boolean lossless =
        doctor.status() == Exit.OK
            || (remedies.contains("lossless") && !remedies.contains("lossy"));

    assertThat(remedies).doesNotContain("unknown");
    assertThat(repair.status())
        .as(doctor.out() + repair.out())
        .isEqualTo(lossless ? Exit.OK : Exit.REFUSED);
    if (lossless) {
      assertThat(Rig.query(rig.db, "PRAGMA integrity_check")).containsExactly("ok");
      assertThat(Rig.query(rig.db, "SELECT count(*) FROM sessions, messages"))
          .containsExactly("90000");
    }
    return repair.status();
  }
}
