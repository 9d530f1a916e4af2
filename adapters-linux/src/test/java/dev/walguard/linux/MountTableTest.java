package dev.walguard.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class MountTableTest {
  @ParameterizedTest
  @CsvSource({
    "/home/a.db,ext4,false,false",
    "/mnt/my share/a.db,cifs,true,false",
    "/mnt/my shared/a.db,ext4,false,false",
    "/data/a.db,ext4,false,true"
  })
  void theDeepestAndLatestMountCounts(
      String path, String type, boolean readOnly, boolean mountPoint, @TempDir Path folder)
      throws IOException {
    Path mountinfo =
        Files.writeString(
            folder.resolve("mountinfo"),
            """
        20 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw
        30 20 0:40 / /mnt/my\\040share rw - nfs4 host:/ rw
        31 30 0:41 / /mnt/my\\040share ro,nosuid shared:2 master:3 - cifs //host/x rw
        32 20 8:1 /srv/a.db /data/a.db rw - ext4 /dev/sda1 rw
        """);
    assertThat(new MountTable(mountinfo).of(Path.of(path)))
        .contains(new Mounts.Mount(type, readOnly, mountPoint));
  }
}
