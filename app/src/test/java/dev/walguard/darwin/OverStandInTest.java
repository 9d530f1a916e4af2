package dev.walguard.darwin;

import static dev.walguard.support.Rig.insertion;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.sqlite.io.DiskLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class OverStandInTest extends DarwinScenarios {
  private final StandInSystem system = new StandInSystem();

  @Override
  LibSystem system() {
    return system;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void letterCaseIsIgnoredWhereTheVolumeIgnoresIt(boolean ignores) throws Exception {
    SqlClientProcess holder = rig.outsider();
    holder.must(insertion("old"));
    rig.deleteSidecars();
    if (ignores) {
      Files.createSymbolicLink(rig.folder.resolve("APP.DB"), rig.db);
    }
    OpenFileScanner descriptors =
        new LibprocOpenFileScanner(
            new StandInSystem() {
              @Override
              protected String spelling(String path) {
                return path.replace("app.db", "APP.DB");
              }
            },
            new DiskLookup(),
            Duration.ofMinutes(1));
    assertThat(descriptors.scan("app.db", Set.of()).descriptors())
        .filteredOn(each -> each.pid() == holder.pid())
        .extracting(Descriptor::name)
        .contains(ignores ? "app.db-wal" : "APP.DB-wal");
  }

  @ParameterizedTest
  @ValueSource(strings = {"denied", "gone", "hangs"})
  void aProcessThatCannotBeAskedIsUninspectedUnlessItIsGone(String how) throws Exception {
    long pid = rig.outsider().pid();
    Semaphore mount = new Semaphore(0);
    OpenFileScanner.Scan scan =
        new LibprocOpenFileScanner(
                new StandInSystem() {
                  @Override
                  @SuppressWarnings("checkstyle:MethodName")
                  public int proc_pidinfo(
                      int asked, int flavor, long arg, byte[] buffer, int size) {
                    if (asked == pid && how.equals("hangs")) {
                      mount.acquireUninterruptibly();
                    }
                    return asked == pid
                        ? fail(0, how.equals("gone") ? 3 : 1)
                        : super.proc_pidinfo(asked, flavor, arg, buffer, size);
                  }
                },
                new DiskLookup(),
                Duration.ofMillis(how.equals("hangs") ? 300 : 60_000))
            .scan("app.db", Set.of());
    mount.release();
    assertThat(scan.uninspected().contains(pid)).isEqualTo(!how.equals("gone"));
  }

  @Test
  void aFailedListIsNeverAnEmptyOne() {
    assertThat(
            new LibprocOpenFileScanner(
                    new StandInSystem() {
                      @Override
                      @SuppressWarnings("checkstyle:MethodName")
                      public int proc_listpids(int type, int typeinfo, byte[] buffer, int size) {
                        return fail(0, 1);
                      }
                    },
                    new DiskLookup(),
                    Duration.ofMinutes(1))
                .scan("app.db", Set.of())
                .failure())
        .isPresent();
  }

  @Test
  void aMountIsThatOfTheNearestFolderAndASyncIsAFullOne() throws Exception {
    Path share = Files.createDirectory(rig.root.resolve("share"));
    assertThat(new DarwinMounts(system).of(share.resolve("new/a.db")))
        .contains(new Mounts.Mount("smbfs", true));
    try (OpenFile file = new DarwinFiles(system, new DiskLookup()).open(rig.db, true)) {
      file.sync();
    }
    assertThat(system.fullSyncs).hasValue(1);
  }
}
