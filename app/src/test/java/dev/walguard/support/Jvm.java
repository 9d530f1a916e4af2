package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.Warmup;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.testkit.IsolatedHome;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.sqlite.util.LibraryLoaderUtil;

/**
 * Launches a class of the tests in a new JVM. The suite starts hundreds, so they share an archive
 * of parsed classes and one unpacked SQLite, which nearly halves their start-up.
 */
public final class Jvm {
  private static Jvm shared;

  private final Path folder;
  private final String classPath;

  private Jvm(Path folder) throws IOException {
    this.folder = folder;
    classPath = asJars(folder);
    String sqlite = LibraryLoaderUtil.getNativeLibName();
    try (InputStream library =
        Jvm.class.getResourceAsStream(
            LibraryLoaderUtil.getNativeLibResourcePath() + "/" + sqlite)) {
      Files.copy(library, folder.resolve(sqlite));
    }
    // If this JVM cannot write the archive, the others run without one.
    Cli.of(with(folder, Warmup.class, "-XX:ArchiveClassesAtExit="), folder);
  }

  /** As {@link SqlClientProcess#java}. */
  public static synchronized ProcessBuilder launch(Path folder, Class<?> main, String... options)
      throws IOException {
    if (shared == null) {
      shared = new Jvm(Files.createDirectories(IsolatedHome.path().resolve("jvm")));
    }
    return shared.with(folder, main, "-XX:SharedArchiveFile=", options);
  }

  private ProcessBuilder with(Path own, Class<?> main, String archiveOption, String... options) {
    ProcessBuilder launch = SqlClientProcess.java(own, main, options);
    List<String> command = launch.command();
    command.set(command.indexOf("-cp") + 1, classPath);
    command.addAll(
        1,
        List.of(
            archiveOption + folder.resolve("classes.jsa"),
            "-Xlog:disable",
            "-XX:CompileThresholdScaling=4",
            "-Dorg.sqlite.lib.path=" + folder));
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
