package dev.walguard.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Stages, in a folder laid out like /proc, the races that real processes will not hold still for.
 */
@EnabledOnOs(OS.LINUX)
class ProcOpenFileScannerTest {
  private static final int O_PATH = 0x200000;

  @TempDir Path proc;
  private Path descriptor;

  interface Stat {
    Optional<FileFacts> of(Path path) throws IOException;
  }

  @BeforeEach
  void layOut() throws IOException {
    Files.createSymbolicLink(proc.resolve("self"), Path.of("1"));
    descriptor = Files.createDirectories(proc.resolve("7/fd")).resolve("3");
    Files.createSymbolicLink(descriptor, Path.of("/srv/a.db-wal (deleted)"));
    Files.writeString(proc.resolve("7/comm"), "gateway\n");
  }

  private OpenFileScanner.Scan scan(Stat stat) {
    FileLookup lookup =
        (FileLookup)
            java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {FileLookup.class},
                (proxy, method, arguments) -> stat.of((Path) arguments[0]).map(FileFacts::id));
    return new ProcOpenFileScanner(proc, lookup).scan("a.db", Set.of());
  }

  @Test
  void aDescriptorThatIsClosedMidScanIsLeftOut() {
    assertThat(scan(path -> Optional.empty()))
        .isEqualTo(new OpenFileScanner.Scan(List.of(), List.of(), Optional.empty()));
  }

  @Test
  void aProcessThatExitsMidScanIsLeftOut() {
    OpenFileScanner.Scan scan =
        scan(
            path -> {
              Files.deleteIfExists(descriptor);
              throw new FileSystemException(path.toString(), null, "No such process");
            });
    assertThat(scan).isEqualTo(new OpenFileScanner.Scan(List.of(), List.of(), Optional.empty()));
  }

  @Test
  void anyOtherFailureIsReportedAsADescriptorWithoutAnIdentity() {
    OpenFileScanner.Scan scan =
        scan(
            path -> {
              throw new FileSystemException(path.toString(), null, "Stale file handle");
            });
    assertThat(scan.descriptors())
        .containsExactly(
            new Descriptor(
                7,
                "gateway",
                false,
                true,
                descriptor,
                "/srv/a.db-wal",
                Optional.empty(),
                Optional.empty()));
  }

  @Test
  void aProcessWhoseDescriptorsCannotBeListedIsNamed() throws IOException {
    Files.createFile(Files.createDirectory(proc.resolve("8")).resolve("fd"));
    assertThat(scan(path -> Optional.empty()).uninspected()).containsExactly(8L);
  }

  @Test
  void aMissingProcIsAFailureAndNotAnEmptyList() {
    proc = proc.resolve("missing");
    assertThat(scan(path -> Optional.empty()).failure()).isPresent();
  }

  @Test
  void aPathOnlyDescriptorIsNotAHolder(@TempDir Path folder) throws IOException {
    Path database = Files.createFile(folder.resolve("path-only.db"));
    FileLookup lookup =
        (FileLookup)
            java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {FileLookup.class},
                (proxy, method, arguments) -> Optional.of(identity((Path) arguments[0])));
    ProcOpenFileScanner descriptors = new ProcOpenFileScanner(Path.of("/proc"), lookup);
    int pathOnly = LibC.open(LibC.name(database), O_PATH);
    int readOnly = LibC.open(LibC.name(database), LibC.O_RDONLY);
    try {
      assertThat(descriptors.countOwn(identity(database))).hasValue(1);
      for (OpenFileScanner.Scan scan :
          List.of(
              descriptors.scan("path-only.db", Set.of()),
              descriptors.scanOwn("path-only.db", Set.of()))) {
        assertThat(scan.descriptors())
            .filteredOn(found -> found.name().equals("path-only.db"))
            .singleElement()
            .satisfies(found -> assertThat(found.handle()).hasFileName(String.valueOf(readOnly)));
      }
    } finally {
      LibC.close(pathOnly);
      LibC.close(readOnly);
    }
  }

  private static FileId identity(Path path) throws IOException {
    return new FileId(
        (long) Files.getAttribute(path, "unix:dev"), (long) Files.getAttribute(path, "unix:ino"));
  }
}
