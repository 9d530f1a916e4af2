package dev.walguard.adapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.linux.NativeFiles;
import dev.walguard.linux.NativeLookup;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileReference;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The JDK's lookup is the oracle. Both must give the same facts, because records in the side folder
 * that one of them wrote are compared with what the other one finds.
 */
@EnabledOnOs(OS.LINUX)
class NativeLookupTest {
  @TempDir Path folder;
  private final FileLookup jdk = new DiskLookup();
  private final FileLookup lookup = new NativeLookup(jdk);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file",
        "link",
        "second name",
        "dangling",
        "missing",
        "file/below",
        "missing/below",
        ".",
        "/dev/null",
        "/proc/version",
        "/proc/self/fd/99999",
        "/proc/self/fd/x"
      })
  void everyKindOfPathGivesTheFactsThatTheJdkGives(String name) throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "content");
    Files.createSymbolicLink(folder.resolve("link"), file);
    Files.createLink(folder.resolve("second name"), file);
    Files.createSymbolicLink(folder.resolve("dangling"), folder.resolve("missing"));
    lookup.access(file);

    Path path = folder.resolve(name);
    assertThat(lookup.stat(path)).isEqualTo(jdk.stat(path));
    assertThat(lookup.access(path)).isEqualTo(jdk.access(path));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"1969-07-20T20:17:40Z", "2026-01-02T03:04:05.123456789Z", "2400-01-01T00:00:00Z"})
  void everyTimeIsReadAsTheJdkReadsIt(String time) throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    assertThat(Rig.succeeds("touch", "-d", time, file.toString())).isTrue();

    assertThat(lookup.stat(file)).isEqualTo(jdk.stat(file));
  }

  @Test
  void aFileWhoseNameJavaCannotDecodeIsFound() throws IOException {
    assertThat(
            Rig.succeeds("sh", "-c", "echo text > \"$0/$(printf 'caf\\351')\"", folder.toString()))
        .isTrue();
    try (Stream<Path> files = Files.list(folder)) {
      Path file = files.findFirst().orElseThrow();

      assertThat(lookup.stat(file)).isPresent().isEqualTo(jdk.stat(file));
    }
  }

  @Test
  void aDeletedFileIsFoundThroughItsDescriptor() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "content");
    try (FileReference reference = new NativeFiles(lookup).reference(file).orElseThrow()) {
      Files.delete(file);

      assertThat(lookup.stat(reference.handle()))
          .isPresent()
          .isEqualTo(jdk.stat(reference.handle()));
    }
  }

  @Test
  void aLoopOfLinksIsAnErrorAndNotAMissingFile() throws IOException {
    Path loop = Files.createSymbolicLink(folder.resolve("loop"), folder.resolve("loop"));

    assertThatThrownBy(() -> lookup.stat(loop)).isInstanceOf(FileSystemException.class);
  }
}
