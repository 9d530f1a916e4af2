package dev.walguard.domain.ladder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.repair.RepairCase;
import dev.walguard.ports.engine.SchemaReader;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Tests the warning about an index that is rebuilt by another SQLite than the application's. */
class OtherVersionRepairTest extends RepairCase {
  private List<String> doubtsAfterRepair() throws Exception {
    header(header -> header.libraryVersion(3_040_001));
    stub("IntegrityChecker.version", call -> 3_050_000);
    return app.acceptingLoss().repair().account().doubts();
  }

  @Test
  void aComputedIndexMustBeReindexedByTheApplication() throws Exception {
    staleIndex(SEARCH);
    stub(
        "SchemaReader.computationOfIndex",
        call -> new SchemaReader.Computation(Set.of("printf"), Set.of("body"), false));

    assertThat(doubtsAfterRepair())
        .singleElement()
        .asString()
        .startsWith("Index by_body is rebuilt by SQLite 3.50.0, and SQLite 3.40.1, which wrote")
        .contains("run REINDEX on that index");
  }

  @Test
  void aFullTextIndexWithVersionDependentTokensMustBeRebuiltByTheApplication() throws Exception {
    world.create(SEARCH);
    dropLastEntry("search_data");
    stub("IntegrityChecker.documentsWith", call -> Set.of(1L));
    stub("IntegrityChecker.differingDocuments", call -> Optional.of(Set.of(3L)));

    assertThat(doubtsAfterRepair())
        .singleElement()
        .asString()
        .contains("Index search", "run the full-text command 'rebuild'");
  }

  @Test
  void anIndexThatOnlyCopiesColumnsNeedsNoWarning() throws Exception {
    staleIndex("");

    assertThat(doubtsAfterRepair()).isEmpty();
  }
}
