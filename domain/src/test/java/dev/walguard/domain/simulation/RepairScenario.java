package dev.walguard.domain.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.FakeScratchSpace;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** One job on a damaged database. */
final class RepairScenario implements Scenario {
  private enum Job {
    REPAIR,
    REPAIR_WITH_CONSENT,
    RESTORE,
    UNDO,
    RECOVER,
    DRY_RUN,
    DOCTOR,
    BACKUP
  }

  private enum Harm {
    NONE,
    INDEX_LEAF,
    TABLE_ROOT,
    HEADER,
    FREELIST,
    TABLE_LEAF
  }

  static final int JOBS = Job.values().length;
  private static final Path OUTPUT = FakeScratchSpace.TEMPORARY.resolve("new.db");

  private final World world;
  private final Job job;
  private final Harm harm;
  private final boolean wal;
  private final int count;
  private List<String> truth;
  private List<String> backedUp;
  private Map<Path, String> files;
  private byte[] before;
  private byte[] damaged;
  private App app;
  private boolean done;

  RepairScenario(World world, long seed) {
    Random random = new Random(seed * 7919);
    this.world = world;
    this.job = Job.values()[(int) (seed % JOBS)];
    Harm any = Harm.values()[1 + random.nextInt(Harm.values().length - 1)];
    this.harm =
        job == Job.BACKUP ? Harm.NONE : job == Job.REPAIR_WITH_CONSENT ? Harm.TABLE_LEAF : any;
    this.wal = random.nextInt(3) > 0;
    this.count = 9 + random.nextInt(6);
  }

  @Override
  public App stage() throws Exception {
    world.create(
        (wal ? World.WAL : "")
            + World.NOTES
            + "CREATE TABLE late(a); CREATE INDEX by_id ON notes(id);"
            + World.notes(1, count));
    backedUp = content();
    if (job == Job.RESTORE || job == Job.BACKUP) {
      world.app().jobs().backup(Optional.empty());
    }
    world.outsideCrashesAfter("INSERT INTO late VALUES ('in the WAL')");
    truth = content();
    damage(world.sheets());
    damaged = asSqliteReadsIt();
    if (job == Job.UNDO) {
      world.app().acceptingLoss().repair();
    }
    before = asSqliteReadsIt();
    files = world.files();
    app = world.app();
    return app;
  }

  @Override
  public void play(InjectedFault mishap) throws Exception {
    try {
      done = perform(app);
    } catch (Refusal | IOException e) {
      assertThat(mishap.hasStruck()).as("a cause for " + e).isTrue();
      assertThat(asSqliteReadsIt()).as("never worse, after " + e).isEqualTo(before);
    }
    assertThat(app.openFiles()).as("files left open").isEmpty();
  }

  @Override
  public void check(InjectedFault mishap) throws Exception {
    if (job.compareTo(Job.RECOVER) >= 0) {
      assertThat(world.files()).as("looking is harmless").isEqualTo(files);
      if (world.disk.exists(OUTPUT)) {
        assertThat(Tables.at(world.disk, OUTPUT).complaints()).as("a new file is whole").isEmpty();
      }
      for (Path backup : world.side("backups")) {
        world.app().get(CopyStore.class).verify(backup);
      }
      return;
    }
    if (!done && Arrays.equals(asSqliteReadsIt(), before)) {
      done = perform(world.app());
    } else {
      done = true;
    }
    switch (job) {
      case UNDO -> assertThat(asSqliteReadsIt()).isEqualTo(damaged);
      case RESTORE -> assertThat(content()).isEqualTo(backedUp);
      case REPAIR_WITH_CONSENT -> assertThat(content()).isSubsetOf(truth).hasSize(truth.size() - 4);
      default ->
          assertThat(done ? content().equals(truth) : Arrays.equals(asSqliteReadsIt(), before))
              .as("nothing lost, or nothing changed")
              .isTrue();
    }
  }

  /** Says whether it claims to have changed the database. */
  private boolean perform(App by) throws Refusal, IOException {
    switch (job) {
      case REPAIR -> {
        return by.jobs().repair().outcome() != RepairReport.Outcome.NEEDS_CONSENT;
      }
      case REPAIR_WITH_CONSENT ->
          assertThat(by.acceptingLoss().repair().account().tables())
              .as("loss is counted")
              .extracting(TableAccount::lostKeys)
              .containsExactly(List.of("5", "6", "7", "8"));
      case RESTORE -> by.jobs().restore(Optional.empty());
      case UNDO -> {
        Path announced = by.jobs(RepairOptions.builder().dryRun(true).build()).undo().copy();
        assertThat(by.jobs().undo().copy()).isEqualTo(announced);
      }
      case RECOVER -> by.jobs().recover(OUTPUT);
      case DRY_RUN ->
          by.jobs(RepairOptions.builder().dryRun(true).acceptLoss(true).build()).repair();
      case BACKUP -> by.jobs().backup(Optional.empty());
      case DOCTOR ->
          assertThat(by.diagnose().findings())
              .as("unknown is said")
              .anyMatch(finding -> finding.isProblem() || finding.kind() == Finding.Kind.UNCHECKED);
    }
    return true;
  }

  private void damage(Sheets sheets) throws IOException {
    switch (harm) {
      case NONE -> {}
      case INDEX_LEAF -> sheets.set(sheets.leaves("by_id").get(1), Sheet.ZEROED);
      case TABLE_ROOT -> sheets.set(sheets.root("notes"), Sheet.ZEROED);
      case TABLE_LEAF -> sheets.set(sheets.leaves("notes").get(1), Sheet.ZEROED);
      case HEADER -> sheets.header = sheets.header.toBuilder().magic(false).build();
      case FREELIST -> sheets.header = sheets.header.toBuilder().freePages(3).build();
    }
    world.save(sheets);
  }

  private List<String> content() throws IOException {
    return Stream.concat(world.rows("notes").stream(), world.rows("late").stream()).toList();
  }

  private byte[] asSqliteReadsIt() throws IOException {
    return Tables.content(world.disk, world.db.main());
  }

  @Override
  public String toString() {
    return job + " of " + harm + (wal ? " with a WAL" : "");
  }
}
