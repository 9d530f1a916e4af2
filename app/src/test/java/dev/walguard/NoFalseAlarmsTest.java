package dev.walguard;

import static dev.walguard.support.Rig.keys;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.support.Jvm;
import dev.walguard.support.Mixer;
import dev.walguard.support.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class NoFalseAlarmsTest {
  private static final long SECONDS = Long.getLong("mix.seconds", 5);

  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource({"WAL,1", "DELETE,6"})
  void fourProcessesMixingEverythingHarmlessHaltNothing(String mode, int shorter) throws Exception {
    rig.create(mode);
    long seed = Long.getLong("mix.seed", System.nanoTime());
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Callable<String>> jobs = new ArrayList<>();
    for (String prefix :
        List.of("jdbc:walguard:", "jdbc:walguard:", "jdbc:walguard:", "jdbc:sqlite:")) {
      SqlClientProcess process = rig.start(Jvm.launch(rig.root, Mixer.class));
      String order =
          String.join(
              "\t",
              prefix,
              rig.db.toString(),
              "" + (seed + jobs.size()),
              "" + Math.max(2, SECONDS / shorter));
      jobs.add(() -> process.must(order));
    }
    int acknowledged = 0;
    for (Future<String> job : threads.invokeAll(jobs)) {
      acknowledged += Integer.parseInt(job.get());
    }
    threads.shutdown();

    System.out.println(mode + ": " + acknowledged + " rows acknowledged");
    assertThat(acknowledged).isPositive();
    assertThat(keys(rig.db)).hasSize(acknowledged + 1);
    assertThat(rig.root.resolve("home/events.jsonl")).doesNotExist();
  }
}
