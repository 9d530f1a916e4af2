package dev.walguard.domain.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.repair.RepairCase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests that a database's rows are counted without a change to its files. */
class CurrentRowCounterTest extends RepairCase {
  private Optional<Long> total() throws IOException {
    return app.get(CurrentRowCounter.class).count(app.jobs().job()).map(RowCounts::total);
  }

  @Test
  void rowsInAWalThatNobodyHoldsAreCountedInACopyIfThereIsRoom() throws Exception {
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.notes(1, 3));
    Map<Path, String> before = world.files();
    assertThat(total()).contains(3L);
    assertThat(world.files()).isEqualTo(before);
    freeSpace(0);
    assertThat(total()).isEmpty();
  }

  @Test
  void countingInPlaceNeedsNoRoom() throws Exception {
    notes(2);
    freeSpace(0);
    assertThat(total()).contains(2L);
  }
}
