package dev.walguard.torture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.support.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** See {@code docs/torture.md} for the properties that make this run longer, or replay a story. */
@EnabledOnOs(OS.LINUX)
@Slow
class TortureTest {
  private static final int FAULTS = Integer.getInteger("torture.faults", 20);
  private static final long SEED = Long.getLong("torture.seed", 1);
  private static final int PLAYERS = Integer.getInteger("torture.players", 6);
  private static final String STORIES = System.getProperty("torture.story", "");
  private static final String KEEP = System.getProperty("torture.folder", "");
  private static final int FAILURES_SHOWN = Integer.getInteger("torture.shown", 3);

  @Test
  void walguardIsNeverWorseThanPlainSqliteAndNeverExitsZeroWrongly(@TempDir Path temporary)
      throws Exception {
    Path folder = KEEP.isEmpty() ? temporary : Files.createTempDirectory(Path.of(KEEP), "torture");
    try (Torture torture = new Torture(folder.toRealPath(), PLAYERS)) {
      try {
        if (STORIES.isEmpty()) {
          torture.playUntil(FAULTS, SEED * 1_000_000);
        } else {
          torture.play(Stream.of(STORIES.split(",")).map(Long::valueOf).toList());
        }
      } finally {
        torture.report.failures().stream()
            .limit(FAILURES_SHOWN)
            .forEach(failure -> System.out.println(failure.text() + "\n"));
        System.out.println(torture.report);
      }
      assertThat(torture.report.failures()).extracting(Report.Failure::headline).isEmpty();
    }
  }
}
