package dev.walguard.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class WindowsMountsTest {
  @Test
  void aUncPathIsOnANetworkShareAndADrivePathIsNot() {
    Mounts mounts = new WindowsMounts();
    assertThat(mounts.of(Path.of("\\\\server\\share\\app.db")))
        .contains(new Mounts.Mount("smb", false));
    assertThat(mounts.of(Path.of("C:\\data\\app.db"))).contains(new Mounts.Mount("windows", false));
  }
}
