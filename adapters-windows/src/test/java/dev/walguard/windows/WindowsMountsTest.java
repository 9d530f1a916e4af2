package dev.walguard.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.WINDOWS)
class WindowsMountsTest {
  @ParameterizedTest
  @CsvSource({
    "\\\\server\\share\\app.db, smb",
    "N:\\data\\app.db, smb",
    "C:\\data\\app.db, windows"
  })
  void aUncPathAndAMappedDriveAreOnANetworkShare(Path path, String type) {
    assertThat(new WindowsMounts(StandInKernel.withLockedByte(new byte[0], 0)).of(path))
        .contains(new Mounts.Mount(type, false));
  }
}
