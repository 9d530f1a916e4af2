package dev.walguard.domain.retired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.model.Cause;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the warnings and refusals for a job that would copy a database without all its commits. */
class MissingCommitsTest extends RetiredWalTestBase {
  private final MissingCommits missing = app.get(MissingCommits.class);

  @BeforeEach
  void createDatabase() throws IOException {
    create(INDEXED);
  }

  @Test
  void aHeldDeletedWalIsRefusedOrWarnedOf() throws Exception {
    world.outsider().run(World.note("a"));
    world.deleteSidecars();
    World.assertRefused(Cause.DELETED_WAL, () -> missing.refuseIfIncomplete(db));
    assertThat(missing.heldOrSaved(db))
        .singleElement()
        .asString()
        .contains("(outsider) holds a deleted WAL");
  }

  @Test
  void anUnfinishedCheckpointIsRefused() throws Exception {
    byte[] wal = wal(World.note("a"));
    backfill(wal, 0);
    capture(wal, based().index(index(wal, 0, 2)));
    World.assertRefused(Cause.DELETED_WAL, () -> missing.refuseIfIncomplete(db));
  }

  @Test
  void onlyASavedGenerationThatIsDueIsWarnedOf() throws Exception {
    capture(wal(World.note("a")), unseen());
    byte[] due = wal(World.note("b"));
    capture(due, seen());
    assertThat(missing.heldOrSaved(db))
        .singleElement()
        .asString()
        .contains(name(due))
        .endsWith("To bring the data back, run: walguard rescue /data/app.db");
  }
}
