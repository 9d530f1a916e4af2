package dev.walguard.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.HistoryCommit;
import dev.walguard.support.Ledger;
import dev.walguard.support.Slow;
import dev.walguard.support.WatchRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Kills recorders and breaks their store at seeded moments while a ledger is written. Afterwards
 * the history must be whole, and each sampled commit must equal the replay.
 */
@Slow
@Timeout(3600)
class HistoryTortureTest extends HistoryFixture {
  private static final int ROUNDS = Integer.getInteger("torture.rounds", 6);
  private static final long SEED = Long.getLong("torture.seed", 1);
  private static final List<String> MAINTENANCE =
      List.of(
          "PRAGMA wal_checkpoint(PASSIVE)",
          "PRAGMA wal_checkpoint(RESTART)",
          "PRAGMA wal_checkpoint(TRUNCATE)",
          "VACUUM");

  private final Random random = new Random(SEED);

  @Test
  void everySampledCommitEqualsTheReplay() throws Exception {
    Ledger.create(rig.db, SEED % 2 == 0 ? "PRAGMA auto_vacuum = FULL" : "");
    Files.createDirectory(rig.root.resolve("disk"));
    pointStoreAt("disk");
    record(1);
    for (int round = 0; round < ROUNDS; round++) {
      playRound();
    }
    record(1);

    assertThat(verify().findings()).isEmpty();
    List<HistoryCommit> commits = commits();
    for (int sample = 0; sample < 2 * ROUNDS; sample++) {
      int at = 1 + random.nextInt(commits.size() - 1);
      int step =
          ledger.verifiedClock(restored(commits.get(at).id()))
              - ledger.verifiedClock(restored(commits.get(at - 1).id()));
      assertThat(step).as("seed " + SEED).isBetween(0, commits.get(at).gap() ? ledger.clock() : 1);
    }
    ledger.assertLatest(restoredLatest());
    System.out.printf(
        "%d transactions, %d commits in the history, %d gaps%n",
        ledger.clock(), commits.size(), commits.stream().filter(HistoryCommit::gap).count());
  }

  private void playRound() throws Exception {
    boolean watched = random.nextBoolean();
    WatchRun watch =
        !watched ? null : random.nextBoolean() ? watch() : watch("--history-write-lock");
    SqlClientProcess application = watched ? rig.outsider() : rig.application(urlOptions());
    for (int step = 2 + random.nextInt(6); step > 0; step--) {
      ledger.work(Ledger.on(application), 1 + random.nextInt(120));
      switch (random.nextInt(5)) {
        case 0 -> application.must(MAINTENANCE.get(random.nextInt(MAINTENANCE.size())));
        case 1 -> {
          application.must("BEGIN IMMEDIATE");
          application.must("INSERT INTO audit VALUES (zeroblob(5000000))");
          application.must("ROLLBACK");
        }
        case 2 -> pointStoreAt("unmounted/disk");
        case 3 -> {
          if (watch != null) {
            watch.kill();
          }
        }
        default -> awaitRecordedIf(!watched);
      }
    }
    if (random.nextBoolean()) {
      application.close();
    } else {
      application.exit();
    }
    if (watch != null) {
      watch.kill();
    }
    pointStoreAt("disk");
  }

  private void awaitRecordedIf(boolean recorderRuns) throws Exception {
    if (recorderRuns && Files.isDirectory(destination())) {
      awaitRecorded();
    }
  }

  private void pointStoreAt(String folder) throws IOException {
    Path link = Files.createSymbolicLink(rig.root.resolve("link"), rig.root.resolve(folder));
    Files.move(link, destination(), StandardCopyOption.ATOMIC_MOVE);
  }
}
