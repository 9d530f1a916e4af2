package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.model.Event;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescueReport.Outcome;
import org.junit.jupiter.api.Test;

/** Tests a merge that finds no main file at the database's path. */
class RescueMergeTest extends RetiredWalTestBase {
  private RescueReport saveDeleteAndMerge() throws Exception {
    captureWithMain(wal(), seen().cause("replaced").born(1));
    disk.delete(db.main());
    RescueRun run = new RescueRun(app.jobs().job(), RescueOptions.defaults());
    RetiredGenerations generations = readGenerations();
    app.get(RescueMerge.class).merge(run, generations, generations.waiting());
    return run.finish();
  }

  @Test
  void theDatabaseIsCreatedFromTheSavedMainFile() throws Exception {
    create(TWO_TABLES);

    assertThat(saveDeleteAndMerge().outcome()).isEqualTo(Outcome.DONE);
    assertThat(world.bodies()).containsExactly("n001", "n002");
    assertThat(eventMessages(Event.Type.MERGED)).hasSize(1);
  }

  @Test
  void aRepairWithoutConsentLeavesNoEmptyFileBehind() throws Exception {
    create(TWO_TABLES + tag(1, "lost"));
    zeroRoot("tags");

    assertThat(saveDeleteAndMerge().outcome()).isEqualTo(Outcome.NEEDS_CONSENT);
    assertThat(disk.exists(db.main())).isFalse();
  }
}
