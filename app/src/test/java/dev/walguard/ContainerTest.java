package dev.walguard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.cli.Main;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.support.Cli;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The mounts and users that containers have. */
@EnabledOnOs(OS.LINUX)
@Slow
class ContainerTest {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource({
    "ext4,true,WAL,1",
    "ext4,true,DELETE,1",
    "fakeowner,false,DELETE,1",
    "fuse.grpcfuse,true,WAL,2",
    "ext4,false,WAL,0"
  })
  void doctorAndTheLogWarnOfARiskyMount(String type, boolean fileAlone, String mode, int warnings)
      throws Exception {
    rig.create(mode);
    rig.adapters =
        binder ->
            binder
                .bind(Mounts.class)
                .toInstance(path -> Optional.of(new Mounts.Mount(type, false, fileAlone)));
    List<String> logged = new CopyOnWriteArrayList<>();
    Handler handler =
        new java.util.logging.StreamHandler() {
          @Override
          public synchronized void publish(LogRecord record) {
            logged.add(record.getMessage());
          }
        };
    Logger log = Logger.getLogger("dev.walguard");
    log.addHandler(handler);
    try {
      rig.guarded().close();
      rig.guarded().close();
    } finally {
      log.removeHandler(handler);
    }

    assertThat(logged).filteredOn(line -> line.startsWith(rig.db.toString())).hasSize(warnings);
    assertThat(rig.walGuard().diagnose(rig.db).findings())
        .filteredOn(finding -> finding.kind() == Finding.Kind.FILE_SYSTEM)
        .hasSize(warnings);
  }

  @Test
  void aUidWithoutAnAccountLeavesNothingInTheWorkingFolderAndIsNamedByItsNumber() throws Exception {
    rig.create("WAL");
    Files.setPosixFilePermissions(
        rig.db, java.nio.file.attribute.PosixFilePermissions.fromString("r--r--r--"));
    ProcessBuilder launch = Jvm.launch(rig.root, Main.class).directory(rig.folder.toFile());
    launch.command().removeIf(word -> word.startsWith("-Djna."));
    launch.command().addAll(1, List.of("-Duser.home=?", "-Duser.name=?"));
    launch.command().addAll(0, List.of(Rig.unprivileged()));
    launch.command().addAll(List.of("doctor", rig.db.toString()));
    launch.environment().remove("XDG_CACHE_HOME");

    Cli doctor = Cli.of(launch, rig.root);

    assertThat(doctor.out())
        .contains("cannot be written by " + Files.getAttribute(rig.root, "unix:uid") + ".");
    assertThat(rig.snapshot()).containsOnlyKeys("app.db");
  }

  @ParameterizedTest
  @CsvSource({"WAL", "DELETE"})
  void aCopyOverADatabaseFromTheLowerLayerOfAnOverlayIsNoticed(String mode) throws Exception {
    rig.create(mode);
    Path copy = Files.copy(rig.db, rig.root.resolve("copy.db"));
    String[] overlay = {
      "unshare",
      "-rm",
      "sh",
      "-c",
      "cd \"$0\" && mkdir -p upper work merged && mount -t overlay -o lowerdir=data,upperdir=upper,workdir=work none merged && exec \"$@\"",
      rig.root.toString()
    };
    assumeTrue(
        Rig.succeeds(Stream.concat(Stream.of(overlay), Stream.of("true")).toArray(String[]::new)),
        "overlayfs is not allowed here");
    Path merged = rig.root.resolve("merged/app.db");
    SqlClientProcess application = rig.client(overlay);
    application.must("jdbc:walguard:" + merged);

    // The content stays the same, so only the truncation shows the copy.
    Rig.shell("cp", copy.toString(), "/proc/" + application.pid() + "/root" + merged);

    assertThat(application.ask(Rig.insertion("after"))).startsWith("error [replaced]");
  }

  @Test
  void doctorWarnsOfARealBindMountOfTheFileAlone() throws Exception {
    assumeTrue(Rig.succeeds("unshare", "-rm", "true"), "mount namespaces are not allowed here");
    rig.create("WAL");
    String[] mounted = {
      "unshare", "-rm", "sh", "-c", "mount --bind \"$0\" \"$0\" && exec \"$@\"", rig.db.toString()
    };

    assertThat(Cli.run(rig, mounted, "doctor", rig.db).out())
        .contains("Only the database file is mounted");
  }
}
