package dev.walguard.linux;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Native;
import dev.walguard.ports.fs.FileFacts;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(60)
class DirectMappingTest {
  @TempDir Path folder;

  @Test
  void theMethodsStayBoundWhileTheyAreInUseAndAreBoundAgainAfterAPause()
      throws InterruptedException {
    LibC.load();
    DirectMapping.acquire();
    awaitCleaner();
    assertThat(Native.registered(LibC.Natives.class)).isTrue();

    DirectMapping.release();
    awaitCleaner();
    assertThat(Native.registered(LibC.Natives.class)).isFalse();
    assertThat(Native.registered(Statx.Natives.class)).isFalse();

    assertThat(Statx.of(LibC.name(folder)).facts().map(FileFacts::kind))
        .contains(FileFacts.Kind.FOLDER);
  }

  private static void awaitCleaner() throws InterruptedException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("walguard-native")) {
        thread.join();
      }
    }
  }
}
