package dev.walguard;

import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.sqlite.store.CaptureFolder;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A merge that is stopped for good at some step, and the rescue that follows it. */
@EnabledOnOs(OS.LINUX)
@Slow
class KilledMergeTest {
  private static final String SCHEMA =
      """
      PRAGMA synchronous = OFF; PRAGMA page_size = 512;
      CREATE TABLE votes(choice); CREATE TABLE later(n); CREATE TABLE p(id INTEGER PRIMARY KEY, n); CREATE TABLE c(p REFERENCES p);
      INSERT INTO votes VALUES ('no'), ('no'), ('no'); INSERT INTO p VALUES (1, 100), (2, 100), (3, 100);
      PRAGMA journal_mode = WAL""";
  private static final String VOTE = "INSERT INTO votes VALUES ('yes');";
  private static final String PAY = "UPDATE p SET n = n - 10 WHERE id = 1;";
  private static final String RETIRED =
      VOTE
          + VOTE
          + PAY
          + "DELETE FROM votes WHERE rowid = 1; UPDATE p SET n = 0 WHERE id = 2; INSERT INTO c VALUES (3)";
  private static final String CURRENT =
      VOTE + PAY + "DELETE FROM p WHERE id = 3; INSERT INTO p VALUES (3, 100)";
  private static final List<String> MERGED =
      List.of("no 2", "yes 3", "1=90", "2=0", "3=100", "aside 1=90", "aside 3");

  @RegisterExtension final Rig rig = new Rig();
  private int databases;

  /** An error, so that no handler takes it for a failure and tidies up. */
  private static final class Killed extends Error {
    private static final long serialVersionUID = 1;
  }

  @Test
  void afterAKillAtAnyStepTheNextRescueGivesTheSameRowsAndReport() throws Exception {
    split(RETIRED, CURRENT);
    RescuedGeneration unbroken = rig.rescue().generations().get(0);
    assertThat(rows()).isEqualTo(MERGED);

    int step = 0;
    for (; killedRescue(RETIRED, CURRENT, step); step++) {
      RescuedGeneration resumed = rig.rescue().generations().get(0);
      assertThat(rows()).as("step %d", step).isEqualTo(MERGED);
      assertThat(resumed)
          .usingRecursiveComparison()
          .ignoringFields("name")
          .as("step %d", step)
          .isEqualTo(unbroken);
      assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.NOTHING_WAITS);
    }
    assertThat(step).isGreaterThan(8);
  }

  /** The two WALs have the very same page, which must not look like a checkpoint of the first. */
  @Test
  void aKeylessRowThatBothSidesInsertedIsThereTwiceAlsoIfTheApplicationRanAfterTheKill()
      throws Exception {
    for (int step = 1; killedRescue(VOTE, VOTE, step); step++) {
      try (Connection application = rig.guarded()) {
        run(application, "INSERT INTO later VALUES (1)");
      }
      rig.rescue();
      assertThat(
              query(
                  rig.db,
                  "SELECT count(*) FROM votes WHERE choice = 'yes' UNION ALL SELECT count(*) FROM later"))
          .as("step %d", step)
          .containsExactly("2", "1");
    }
  }

  @Test
  void aMergeThatIsUndoneAndRedoneIsNotMergedAgain() throws Exception {
    split(RETIRED, CURRENT);
    rig.rescue();
    rig.walGuard().undo(rig.db, RepairOptions.defaults());
    rig.walGuard().undo(rig.db, RepairOptions.defaults());
    rig.rescue();
    assertThat(rows()).isEqualTo(MERGED);
  }

  private void split(String retired, String current) throws Exception {
    rig.db = rig.folder.resolve("app" + databases++ + ".db");
    Rig.script(rig.db, SCHEMA);
    try (Connection old = rig.guarded()) {
      run(old, retired);
      rig.deleteSidecars();
      rig.outsideWrites(current);
    }
  }

  /** Counts steps from the first mark on a capture. Returns false if there are not so many. */
  private boolean killedRescue(String retired, String current, int step) throws Exception {
    split(retired, current);
    AtomicInteger taken = new AtomicInteger();
    Faults.Before dying =
        (method, arguments) -> {
          if ((taken.get() > 0 || method.equals("setStatus")) && taken.getAndIncrement() >= step) {
            throw new Killed();
          }
        };
    CaptureStore captures =
        Faults.around(
            CaptureStore.class,
            new CaptureFolder(),
            (method, arguments) -> {
              if (method.equals("setStatus")) {
                dying.call(method, arguments);
              }
            });
    WalGuard doomed =
        rig.builder()
            .override(Faults.beforeEachStep(dying))
            .override(binder -> binder.bind(CaptureStore.class).toInstance(captures))
            .build();
    try {
      doomed.rescue(rig.db, RescueOptions.defaults());
      return false;
    } catch (Killed killed) {
      return true;
    }
  }

  private List<String> rows() throws Exception {
    return query(
        rig.db,
        """
        SELECT * FROM (SELECT choice || ' ' || count(*) FROM votes GROUP BY choice)
        UNION ALL SELECT id || '=' || n FROM p UNION ALL SELECT p FROM c
        UNION ALL SELECT 'aside ' || id || '=' || n FROM walguard_conflicts_p
        UNION ALL SELECT 'aside ' || p FROM walguard_conflicts_c""");
  }
}
