package dev.walguard.domain.ladder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Entry;
import dev.walguard.model.Rung;
import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests which of two rows with the same unique key a repair keeps. */
class DuplicateRowsTest extends RepairCase {
  @BeforeEach
  void giveTheFirstNoteTheBodyOfTheSecond() throws IOException {
    world.create(World.NOTES + "CREATE UNIQUE INDEX by_body ON notes(body);" + World.notes(1, 9));
    editFirstLeaf("notes", rows -> rows.set(0, Entry.of(1, null, "n002")));
  }

  @Test
  void theRowThatSqliteMissesInTheIndexIsSetAside() throws Exception {
    stub("IntegrityChecker.rowsMissingFromUniqueIndexes", call -> Set.of(1L));

    app.acceptingLoss().repair();

    assertThat(world.rows("notes")).hasSize(8).startsWith("2|n002");
  }

  @Test
  void aDamagedIndexStillDecidesAfterAnEarlierStepHasDiscardedIt() throws Exception {
    zeroLeaf("by_body", 2);

    assertThat(app.acceptingLoss().repair().rungs()).endsWith(Rung.ENFORCE_RULES).hasSize(2);
    assertThat(world.rows("notes")).hasSize(8).startsWith("2|n002");
  }
}
