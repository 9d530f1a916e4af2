package dev.walguard;

import static dev.walguard.support.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.rescue.Backlog;
import dev.walguard.domain.rescue.Retired;
import dev.walguard.internal.ThisProcess;
import dev.walguard.internal.Wiring;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.sqlite.files.FileBytes;
import dev.walguard.support.Inserter;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Guarded processes insert rows while their files are pulled out from under them. */
@EnabledOnOs(OS.LINUX)
class TortureTest {
  private static final int FAULTS = Integer.getInteger("torture.faults", 40);
  private static final long SEED = Long.getLong("torture.seed", 1);
  private static final int PROCESSES = 3;

  @RegisterExtension final Rig rig = new Rig();

  private final Random random = new Random(SEED);
  private final Process[] inserters = new Process[PROCESSES];
  private final Map<String, Integer> tally = new TreeMap<>();
  private final List<String> outcomes = new ArrayList<>();
  private int started;
  private long read;

  @Test
  void everyAcknowledgedRowIsThereAndNoRefusedOne() throws Exception {
    Rig.script(rig.db, "PRAGMA journal_mode = WAL;" + Inserter.SCHEMA);
    Files.createFile(rig.root.resolve("outcomes"));
    rig.closeLater(this::killAll);
    for (int faults = 0; faults < FAULTS; ) {
      awaitWriting();
      // Faults come in bursts, so that they meet each other's aftermath.
      for (int burst = 1 + random.nextInt(3); burst > 0 && faults < FAULTS; burst--) {
        Thread.sleep(random.nextInt(random.nextBoolean() ? 3 : 40));
        faults += strike() ? 1 : 0;
      }
    }
    killAll();
    rescueAll();

    readOutcomes();
    Set<String> present = new HashSet<>();
    for (String table :
        query(
            rig.db,
            "SELECT m.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE c.name = 'key'")) {
      present.addAll(query(rig.db, "SELECT key FROM " + table));
    }
    System.out.printf(
        "seed %d: %d faults, %d rows acknowledged, %d refused; %s%n",
        SEED, FAULTS, keys('+').count(), keys('-').count(), tally);
    assertThat(keys('+').filter(key -> !present.contains(key)).limit(20))
        .as("lost, with seed " + SEED)
        .isEmpty();
    assertThat(keys('-').filter(present::contains).limit(20))
        .as("refused, with seed " + SEED)
        .isEmpty();
    assertThat(query(rig.db, "PRAGMA integrity_check")).containsExactly("ok");
    assertThat(rig.walGuard().diagnose(rig.db).findings()).noneMatch(Finding::isProblem);
  }

  /** Says whether the fault met anything. */
  private boolean strike() throws IOException {
    String fault =
        List.of(
                "unlink",
                "unlink",
                "unlink -wal",
                "unlink -shm",
                "rename",
                "outsider",
                "outsider",
                "outsider",
                "kill",
                "unlink and kill all")
            .get(random.nextInt(10));
    boolean met =
        switch (fault) {
          case "unlink -wal" -> Files.deleteIfExists(rig.files().wal());
          case "unlink -shm" -> Files.deleteIfExists(rig.files().shm());
          case "rename" ->
              rig.files().wal().toFile().renameTo(new File(rig.db + ".wal.old"))
                  | rig.files().shm().toFile().renameTo(new File(rig.db + ".shm.old"));
          case "outsider" -> writeFromOutside();
          case "kill" -> kill(random.nextInt(PROCESSES));
          default ->
              Files.deleteIfExists(rig.files().wal()) | Files.deleteIfExists(rig.files().shm());
        };
    if (fault.endsWith("all")) {
      killAll();
    }
    tally.merge(fault, met ? 1 : 0, Integer::sum);
    return met;
  }

  private boolean writeFromOutside() {
    try {
      Rig.script(rig.db, Inserter.insertion("outside/" + random.nextLong(), random));
    } catch (SQLException e) {
      tally.merge("outsider failed", 1, Integer::sum);
    }
    return true;
  }

  /** A database that refuses to open gets the rescue that it asks for. */
  private void awaitWriting() throws Exception {
    readOutcomes();
    for (int from = outcomes.size(), rescues = 0;
        outcomes.subList(from, outcomes.size()).stream()
                .filter(line -> line.startsWith("+"))
                .count()
            < 10;
        readOutcomes()) {
      List<String> errors =
          outcomes.subList(from, outcomes.size()).stream()
              .filter(line -> line.startsWith("!"))
              .toList();
      if (errors.size() > 60
          || errors.stream().anyMatch(line -> line.contains("not whole without it"))) {
        assertThat(++rescues)
            .as("with seed %d, stuck on: %s", SEED, errors.get(errors.size() - 1))
            .isLessThan(3);
        killAll();
        rescueAll();
        readOutcomes();
        from = outcomes.size();
      }
      for (int i = 0; i < PROCESSES; i++) {
        if (inserters[i] == null) {
          inserters[i] = start();
        }
        assertThat(inserters[i].isAlive()).as("an inserter is running").isTrue();
      }
      Thread.sleep(5);
    }
  }

  private Process start() throws IOException {
    ProcessBuilder launch =
        Jvm.launch(rig.root, Inserter.class)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    launch
        .command()
        .addAll(
            List.of(
                "jdbc:walguard:"
                    + rig.db
                    + "?synchronous=NORMAL&onLoss="
                    + (random.nextInt(3) == 0 ? "heal" : "halt"),
                rig.root.resolve("outcomes").toString(),
                Long.toString(SEED * 1_000_000 + started++)));
    return Children.start(launch);
  }

  private boolean kill(int which) {
    Process process = inserters[which];
    inserters[which] = null;
    return process != null && !process.destroyForcibly().onExit().join().isAlive();
  }

  private void killAll() {
    Stream.of(inserters).filter(Objects::nonNull).forEach(Process::destroyForcibly);
    IntStream.range(0, PROCESSES).forEach(this::kill);
  }

  /**
   * An outsider can damage a file that lacks its WAL, so consent is given; the count shows what
   * that cost.
   */
  private void rescueAll() throws Exception {
    List<String> names =
        Backlog.unheld(Wiring.defaults().ports(), ThisProcess.KEEPER, rig.files())
            .waiting()
            .stream()
            .map(Retired::name)
            .toList();
    RepairOptions consent = RepairOptions.builder().acceptLoss(true).build();
    RescueReport report =
        rig.walGuard()
            .rescue(rig.db, RescueOptions.builder().generations(names).job(consent).build());
    report
        .generations()
        .forEach(generation -> tally.merge(generation.action().name(), 1, Integer::sum));
    report.repair().ifPresent(account -> tally.merge("REPAIRED_FIRST", 1, Integer::sum));
  }

  private void readOutcomes() throws IOException {
    try (FileBytes file = new FileBytes(rig.root.resolve("outcomes"))) {
      String fresh =
          new String(file.read(read, (int) (file.size() - read)), StandardCharsets.ISO_8859_1);
      String whole = fresh.substring(0, fresh.lastIndexOf('\n') + 1);
      whole.lines().forEach(outcomes::add);
      read += whole.length();
    }
  }

  private Stream<String> keys(char outcome) {
    return outcomes.stream()
        .filter(line -> line.charAt(0) == outcome)
        .map(line -> line.substring(1));
  }
}
