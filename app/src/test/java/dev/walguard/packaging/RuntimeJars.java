package dev.walguard.packaging;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The jars that an application gets with walguard, taken from the class path of the tests. */
final class RuntimeJars {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final Pattern NAMES =
      Pattern.compile(
          "(walguard(?!-adapters-s3)|sqlite-jdbc|gson|jna|guice|guava|failureaccess|jakarta.inject-api|aopalliance)-.*(?<!-tests)\\.jar");

  private RuntimeJars() {}

  static List<String> all() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> NAMES.matcher(new File(entry).getName()).matches())
        .toList();
  }

  /** Returns a class path with these entries, then the jars, and then the tests' classes. */
  static String classPathAfter(String... first) {
    return Stream.of(
            List.of(first),
            all(),
            List.of(Path.of("target/test-classes").toAbsolutePath().toString()))
        .flatMap(List::stream)
        .collect(Collectors.joining(File.pathSeparator));
  }
}
