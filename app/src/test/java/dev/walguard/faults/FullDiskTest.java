package dev.walguard.faults;

import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.WalGuard;
import dev.walguard.WalGuardException;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.support.Cli;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each job on a small tmpfs that really fills, at one point of the job after another. */
@EnabledOnOs(OS.LINUX)
@Slow
class FullDiskTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void everyJobFailsCleanlyWithAnyAmountOfSpaceTooLittleAndThenSucceeds() throws Exception {
    String[] onTmpfs = {
      "unshare",
      "--map-root-user",
      "--mount",
      "sh",
      "-c",
      "mount -t tmpfs -o size=8m none \"$0\" && exec \"$@\"",
      rig.folder.toString()
    };
    assumeTrue(
        Rig.succeeds(Stream.concat(Stream.of(onTmpfs), Stream.of("true")).toArray(String[]::new)),
        "nothing can be mounted here");
    ProcessBuilder launch =
        SqlClientProcess.java(
            rig.root,
            Inside.class,
            "-Dvolume=" + rig.folder,
            "-Dsteps=" + Integer.getInteger("full.steps", 6));
    launch.command().addAll(0, List.of(onTmpfs));

    Cli run = Cli.of(launch, rig.root);

    System.out.print(run.out());
    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.out().lines())
        .hasSize(Emergency.values().length)
        .allMatch(line -> line.matches(".*: failed [1-9]\\d* times"));
  }

  /** Runs where the tmpfs is mounted. */
  public static final class Inside {
    private static final Path VOLUME = Path.of(System.getProperty("volume"));
    private static final Path FILLER = VOLUME.resolve("filler");
    private static final int STEPS = Integer.getInteger("steps");

    private Inside() {}

    public static void main(String[] arguments) throws Exception {
      // As if another program took the space just after the job was admitted.
      FileLookup unaware =
          Faults.instead(
              FileLookup.class,
              new DiskLookup(),
              "space",
              Optional.of(new FileLookup.Space(1L << 40, 1L << 40)));
      WalGuard walGuard =
          WalGuard.builder()
              .override(binder -> binder.bind(FileLookup.class).toInstance(unaware))
              .build();
      for (Emergency emergency : Emergency.values()) {
        int failures = 0;
        long step = (emergency == Emergency.CAPTURE ? 160_000 : 1_200_000) / STEPS;
        while (fails(emergency, walGuard, failures * step)) {
          failures++;
        }
        System.out.println(emergency + ": failed " + failures + " times");
      }
    }

    private static boolean fails(Emergency emergency, WalGuard walGuard, long free)
        throws Exception {
      Path db = Files.createDirectory(VOLUME.resolve("case")).resolve("app.db");
      Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
      emergency.stage(walGuard, db);
      Emergency.Job job = emergency.prepare(walGuard, db);
      Files.write(FILLER, new byte[(int) (VOLUME.toFile().getUsableSpace() - free)]);
      boolean failed = false;
      try {
        job.run();
      } catch (WalGuardException e) {
        failed = true;
        assertThat(e.getMessage())
            .as("%s with %d bytes", emergency, free)
            .containsPattern(emergency == Emergency.CAPTURE ? "No space left" : "^\\[disk_full]");
      }
      assertThat(emergency.isDone(db, scratch))
          .as("%s with %d bytes", emergency, free)
          .isEqualTo(!failed);
      Files.delete(FILLER);
      job.run();
      emergency.finish(walGuard, db);
      shell("rm", "-r", db.getParent().toString());
      return failed;
    }
  }
}
