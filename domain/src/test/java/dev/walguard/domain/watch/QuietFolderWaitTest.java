package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the wait for a database's folder to stop changing. */
class QuietFolderWaitTest extends RetiredWalFixture {
  @ParameterizedTest
  @CsvSource({"0,20", "2,60", "50,200"})
  void theWaitEndsOnceTheFolderIsQuietOrAfterAFifthOfASecond(int changes, long millis)
      throws Exception {
    for (int i = 0; i < changes; i++) {
      Path file = db.folder().resolve("file" + i);
      world.machine.after(Duration.ofMillis(10 + 20L * i), () -> disk.write(file, new byte[0]));
    }
    assertThat(millisOf(() -> app.get(QuietFolderWait.class).await(db))).isEqualTo(millis);
  }
}
