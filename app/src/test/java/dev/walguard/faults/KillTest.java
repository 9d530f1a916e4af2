package dev.walguard.faults;

import dev.walguard.WalGuard;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * {@code kill -9} at seeded moments of each job. {@code -Dkill.moments} and {@code -Dkill.seed}
 * choose them.
 */
@EnabledOnOs(OS.LINUX)
class KillTest {
  private static final int MOMENTS = Integer.getInteger("kill.moments", 4);
  private static final long SEED = Long.getLong("kill.seed", 1);

  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @EnumSource
  void theOldContentOrTheNewIsLeftAndTheNextRunFinishes(Emergency emergency) throws Exception {
    Random random = new Random(SEED + emergency.ordinal());
    WalGuard walGuard = rig.walGuard();
    int done = 0;
    int moments = MOMENTS / Emergency.values().length;
    for (int moment = 0; moment < moments; moment++) {
      Path db = staged(emergency);
      double share = random.nextDouble();
      try (SqlClientProcess process = rig.start(Jvm.launch(rig.root, Responder.class))) {
        // A first run spends its time on loading classes, and the second says how long the job
        // takes.
        long nanos = 0;
        for (int rehearsal = 0; rehearsal < 2; rehearsal++) {
          process.must(emergency + "\t" + staged(emergency));
          nanos = Long.parseLong(process.must("go"));
        }
        process.must(emergency + "\t" + db);
        process.tell("go");
        LockSupport.parkNanos((long) (share * nanos));
      }
      try {
        done += emergency.isDone(db, rig.root) ? 1 : 0;
        emergency.finish(walGuard, db);

      } catch (SQLException | AssertionError e) {
        throw new AssertionError(
            "seed " + SEED + ", moment " + moment + ", at " + share + " of the job", e);
      }
    }
    System.out.println(
        emergency + ": " + done + " of " + moments + " kills came after the result was in place");
  }

  private Path staged(Emergency emergency) throws IOException, SQLException {
    Path db = Files.createTempDirectory(rig.folder, "case").resolve("app.db");
    emergency.stage(rig.walGuard(), db);
    return db;
  }
}
