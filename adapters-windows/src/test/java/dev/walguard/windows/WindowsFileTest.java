package dev.walguard.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class WindowsFileTest {
  private final byte[] content = new byte[200];

  private OpenFile withLockedByte(long locked) {
    Arrays.fill(content, (byte) 7);
    return new WindowsFile(
        StandInKernel.withLockedByte(content, locked), null, Path.of("app.db-shm"), null, 4);
  }

  @Test
  void theWalIndexCanBeReadWhileAWriterHoldsItsLock() throws IOException {
    byte[] read = withLockedByte(LockRange.WRITER.start()).read(100, 500);

    Arrays.fill(content, 120, 128, (byte) 0);
    assertThat(read).isEqualTo(Arrays.copyOfRange(content, 100, 200));
  }

  @Test
  void lockedContentIsAnErrorAndNeverReadAsZeros() {
    assertThatThrownBy(() -> withLockedByte(50).read(0, 136))
        .hasMessageContaining("Windows error 33");
  }

  @Test
  void aLongPathGetsThePrefixOfItsKind() {
    assertThat(WindowsFiles.withoutLengthLimit("C:\\a.db")).isEqualTo("\\\\?\\C:\\a.db");
    assertThat(WindowsFiles.withoutLengthLimit("\\\\host\\share\\a.db"))
        .isEqualTo("\\\\?\\UNC\\host\\share\\a.db");
  }
}
