package dev.walguard.torture;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.testkit.Children;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.sqlite.util.LibraryLoaderUtil;

/**
 * Starts the torture's JVMs cheaply. They run from a single jar, because walguard reads every
 * descriptor of every process each time it looks for holders, and a JVM keeps each jar open. They
 * also share an archive of parsed classes, an unpacked SQLite and a {@code WALGUARD_HOME}.
 */
final class Launcher {
  private static final Pattern UNUSED_JARS =
      Pattern.compile("junit|jqwik|assertj|byte-buddy|archunit|flyway|jdbi|Hikari|surefire|slf4j");
  private static final String NATIVE_SQLITE = "org/sqlite/native/";

  private final Path folder;

  Launcher(Path folder) throws IOException, InterruptedException {
    this.folder = folder;
    writeJar();
    String sqlite = LibraryLoaderUtil.getNativeLibName();
    try (java.io.InputStream library =
        Launcher.class.getResourceAsStream(
            LibraryLoaderUtil.getNativeLibResourcePath() + "/" + sqlite)) {
      Files.copy(library, folder.resolve(sqlite));
    }
    archiveClasses();
  }

  ChildProcess start(Class<?> main, List<String> arguments) throws IOException {
    return start("-XX:SharedArchiveFile=", main, arguments);
  }

  private ChildProcess start(String archiveOption, Class<?> main, List<String> arguments)
      throws IOException {
    ProcessBuilder launch =
        SqlClientProcess.java(
            folder,
            main,
            archiveOption + folder.resolve("classes.jsa"),
            "-Xlog:disable",
            "-XX:CompileThresholdScaling=4",
            "-Dorg.sqlite.lib.path=" + folder,
            // A truncated -shm crashes SQLite. That is expected, and needs no report.
            "-XX:+SuppressFatalErrorMessage",
            "-XX:-CreateCoredumpOnCrash");
    List<String> command = launch.command();
    command.set(command.indexOf("-cp") + 1, jar().toString());
    command.addAll(arguments);
    return new ChildProcess(
        Children.start(launch.directory(folder.toFile()).redirectErrorStream(true)));
  }

  /** If this JVM cannot write the archive, the others run without one. */
  private void archiveClasses() throws IOException, InterruptedException {
    ChildProcess worker = start("-XX:ArchiveClassesAtExit=", Worker.class, List.of());
    Path database = folder.resolve("warm-up.db");
    for (String driver : List.of("jdbc:sqlite:", "jdbc:walguard:")) {
      worker.send(
          "open\t%s\tPRAGMA journal_mode = WAL\t%s"
              .formatted(driver + database, String.join("\t", Workload.SCHEMA)));
      worker.send("run\tINSERT INTO receipt VALUES ('warm')");
      worker.send("close");
    }
    worker.send("walguard\tdoctor\t" + database);
    worker.closeInput();
    while (worker.nextLine().isPresent()) {
      // The archive is complete when the process has ended.
    }
  }

  private void writeJar() throws IOException {
    Set<String> names = new HashSet<>();
    try (ZipOutputStream jar =
        new ZipOutputStream(new java.io.BufferedOutputStream(Files.newOutputStream(jar())))) {
      jar.setLevel(0);
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        Path source = Path.of(entry);
        if (entry.endsWith(".jar")) {
          if (!UNUSED_JARS.matcher(source.getFileName().toString()).find()) {
            addJar(jar, names, source);
          }
        } else if (!entry.isEmpty() && Files.isDirectory(source)) {
          addFolder(jar, names, source);
        }
      }
    }
  }

  private static void addJar(ZipOutputStream jar, Set<String> names, Path source)
      throws IOException {
    try (ZipFile library = new ZipFile(source.toFile())) {
      for (ZipEntry entry : Collections.list(library.entries())) {
        if (!entry.getName().startsWith(NATIVE_SQLITE) && names.add(entry.getName())) {
          jar.putNextEntry(new ZipEntry(entry.getName()));
          library.getInputStream(entry).transferTo(jar);
        }
      }
    }
  }

  private static void addFolder(ZipOutputStream jar, Set<String> names, Path source)
      throws IOException {
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        if (names.add(source.relativize(file).toString())) {
          jar.putNextEntry(new ZipEntry(source.relativize(file).toString()));
          Files.copy(file, jar);
        }
      }
    }
  }

  private Path jar() {
    return folder.resolve("children.jar");
  }
}
