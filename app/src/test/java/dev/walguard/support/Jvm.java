package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.Warmup;
import dev.walguard.cli.drill.ActorProcess;
import dev.walguard.testkit.IsolatedHome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/**
 * Launches a class of the tests in a new JVM. The suite starts hundreds, so they share an archive
 * of parsed classes, which saves each a third of its start-up.
 */
public final class Jvm {
  private static Jvm shared;

  private final String classPath;
  private final Path archive;

  private Jvm(Path folder) throws IOException {
    classPath = asJars(folder);
    archive = folder.resolve("classes.jsa");
    // A JVM that cannot write the archive runs without one.
    Cli.of(with(folder, Warmup.class, List.of("-XX:ArchiveClassesAtExit=" + archive)), folder);
  }

  /** As {@link ActorProcess#java}. */
  public static synchronized ProcessBuilder launch(Path folder, Class<?> main, String... options)
      throws IOException {
    if (shared == null) {
      shared = new Jvm(Files.createDirectories(IsolatedHome.path().resolve("jvm")));
    }
    List<String> all = new ArrayList<>(List.of(options));
    all.addAll(List.of("-XX:SharedArchiveFile=" + shared.archive, "-Xlog:disable"));
    return shared.with(folder, main, all);
  }

  private ProcessBuilder with(Path folder, Class<?> main, List<String> options) {
    ProcessBuilder launch = ActorProcess.java(folder, main, options.toArray(String[]::new));
    launch.command().set(launch.command().indexOf("-cp") + 1, classPath);
    return launch;
  }

  /** Only classes in jars can be archived. */
  private static String asJars(Path folder) {
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    List<String> jars = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (new File(entry).isDirectory()) {
        String jar = folder.resolve(jars.size() + ".jar").toString();
        assertThat(tool.run(System.out, System.err, "c0f", jar, "-C", entry, ".")).isZero();
        jars.add(jar);
      } else if (!entry.isEmpty()) {
        jars.add(entry);
      }
    }
    return String.join(File.pathSeparator, jars);
  }
}
