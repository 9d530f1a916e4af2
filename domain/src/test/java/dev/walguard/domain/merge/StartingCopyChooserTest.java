package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration.Action;
import org.junit.jupiter.api.Test;

/** Tests which content a merge starts from when the database at the path has no tables. */
class StartingCopyChooserTest extends RetiredWalTestBase {
  @Test
  void aDatabaseWithoutTablesGivesWayToASavedOne() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(World.note("a"));
    captureWithMain(wal, seen().cause("replaced"));
    create("");

    assertThat(actions(app.rescue(name(wal)))).startsWith(Action.INSTALLED);
    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
  }

  @Test
  void withoutASavedOneItIsKeptAndNeedsNoRepair() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(World.note("a"));
    capture(wal, seen().cause("replaced"));
    disk.delete(db.main());
    create("");

    RescueReport report = app.rescue(name(wal));

    assertThat(report.repair()).isEmpty();
    assertThat(actions(report)).containsExactly(Action.MERGED_WITHOUT_ANCESTOR);
  }
}
