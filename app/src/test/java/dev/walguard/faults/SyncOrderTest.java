package dev.walguard.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What a job asks of the kernel, as {@code strace} sees it: no step comes before the sync that it
 * depends on.
 */
@EnabledOnOs(OS.LINUX)
class SyncOrderTest {
  private static final Pattern CALL = Pattern.compile("\\d+ +(\\w+)\\((.*)\\) += \\d.*");
  private static final Pattern PATH = Pattern.compile("[<\"](/[^>\"]*)[>\"]");
  private static final String CALLS =
      "write,pwrite64,sendfile,ftruncate,fsync,fdatasync,?rename,renameat,renameat2,?link,linkat,?unlink,unlinkat,?mkdir,mkdirat";

  @RegisterExtension final Rig rig = new Rig();

  /** Files with writes, and folders with changed names, that are not on disk yet. */
  private final Set<Path> dirtyFiles = new HashSet<>();

  private final Set<Path> dirtyFolders = new HashSet<>();
  private final List<String> steps = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({
    "REPAIR, forensic undo.json write -app.db-wal app.db-journal write -app.db-journal undo.json",
    "RESTORE, forensic undo.json write -app.db-wal app.db-journal write -app.db-journal undo.json",
    "RESCUE, forensic undo.json app.db-journal write -app.db-journal undo.json state.json",
    "CAPTURE, captures"
  })
  void eachFileIsSyncedBeforeTheStepThatDependsOnIt(Emergency emergency, String order)
      throws Exception {
    assumeTrue(Rig.succeeds("strace", "-o", "/dev/null", "true"), "there is no strace that works");
    emergency.stage(rig.walGuard(), rig.db);
    Path trace = rig.root.resolve("trace");
    SqlClientProcess process =
        rig.start(
            Jvm.launch(rig.root, Responder.class),
            "strace",
            "--seccomp-bpf",
            "-f",
            "-z",
            "-y",
            "-s0",
            "-o",
            trace.toString(),
            "-e",
            "trace=" + CALLS);
    process.must(emergency + "\t" + rig.db);
    process.must("go");
    process.exit();

    for (String line : Files.readAllLines(trace)) {
      Matcher call = CALL.matcher(line);
      List<Path> paths =
          call.matches()
              ? PATH.matcher(call.group(2))
                  .results()
                  .map(found -> Path.of(found.group(1)).normalize())
                  .filter(path -> path.startsWith(rig.folder))
                  .toList()
              : List.of();
      if (!paths.isEmpty()) {
        follow(call.group(1), paths, line);
      }
    }

    assertThat(dirtyFolders).as("folders that were never synced").isEmpty();
    assertThat(steps).containsSubsequence(order.split(" "));
    assertThat(emergency.isDone(rig.db, rig.root)).isTrue();
  }

  private void follow(String call, List<Path> paths, String line) {
    Path first = paths.get(0);
    Path last = paths.get(paths.size() - 1);
    if (call.endsWith("sync")) {
      dirtyFiles.remove(first);
      dirtyFolders.remove(first);
    } else if (call.matches("rename.*|link.*")) {
      publish(first, last, line);
    } else if (call.startsWith("mkdir")) {
      changeName(first);
    } else if (call.startsWith("unlink")) {
      remove(first, line);
    } else {
      if (first.equals(rig.db)) {
        assertThat(dirtyFolders).as("names that are not on disk at %s", line).isEmpty();
        steps.add("write");
      }
      dirtyFiles.add(first);
    }
  }

  private void publish(Path draft, Path target, String line) {
    if (isLasting(target) || target.getFileName().toString().equals("manifest.json")) {
      assertThat(Stream.concat(dirtyFiles.stream(), dirtyFolders.stream()))
          .as("what is not on disk at %s", line)
          .noneMatch(path -> path.startsWith(draft));
      dirtyFolders.add(target.getParent());
      steps.add(
          (target.getParent().toString().matches(".*/(forensic|captures)")
                  ? target.getParent()
                  : target)
              .getFileName()
              .toString());
    }
  }

  private void remove(Path file, String line) {
    if (file.equals(rig.files().journal()) || file.equals(rig.files().wal())) {
      assertThat(dirtyFiles).as("what is not on disk at %s", line).doesNotContain(rig.db);
      // The capture's own deletion of the WAL is the test's.
      if (steps.contains("forensic")) {
        changeName(file);
        steps.add("-" + file.getFileName());
      }
    }
  }

  private void changeName(Path path) {
    if (isLasting(path)) {
      dirtyFolders.add(path.getParent());
    }
  }

  private static boolean isLasting(Path path) {
    return !path.toString().matches(".*/(scratch|\\.draft-).*");
  }
}
