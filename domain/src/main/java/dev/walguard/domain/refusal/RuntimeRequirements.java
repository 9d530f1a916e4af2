package dev.walguard.domain.refusal;

import dev.walguard.model.Cause;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides whether walguard can run with the libraries and the temporary folder that it was given.
 */
public final class RuntimeRequirements {
  private static final String OLDEST_SQLITE_JDBC = "3.45.3.0";
  private static final String OLDEST_GSON = "2.10";
  private static final Pattern VERSION = Pattern.compile("\\d{1,9}(\\.\\d{1,9})*");

  private RuntimeRequirements() {}

  /** Refuses a sqlite-jdbc that is too old. A version that is not a number is accepted. */
  public static void requireSqliteJdbc(String found) throws Refusal {
    Matcher version = VERSION.matcher(found);
    if (version.lookingAt()
        && Arrays.compare(numbers(version.group()), numbers(OLDEST_SQLITE_JDBC)) < 0) {
      throw tooOld("org.xerial:sqlite-jdbc", found, OLDEST_SQLITE_JDBC);
    }
  }

  public static Refusal gsonTooOld(String found) {
    return tooOld("com.google.code.gson:gson", found, OLDEST_GSON);
  }

  /**
   * Reports that SQLite's native library cannot be loaded from the folder that a property names.
   *
   * @param obstacle a phrase that follows the folder's name, such as "is mounted noexec"
   */
  public static Refusal unusableTemporaryFolder(String property, String folder, String obstacle) {
    return Refusal.failure(
        Cause.IO,
        "SQLite's native library cannot be loaded, because the temporary folder %s %s. Nothing was opened. Start Java with -D%s=FOLDER, naming a folder in which it may write and run files. For the walguard command, put that option in the environment variable JDK_JAVA_OPTIONS."
            .formatted(folder, obstacle, property),
        null);
  }

  private static Refusal tooOld(String artifact, String found, String oldest) {
    return new Refusal(
        Cause.UNKNOWN,
        "walguard needs %s %s or newer, but this application has version %s. Nothing was opened. Raise that dependency's version in the application's build."
            .formatted(artifact, oldest, found));
  }

  private static int[] numbers(String version) {
    return Arrays.copyOf(Stream.of(version.split("\\.")).mapToInt(Integer::parseInt).toArray(), 4);
  }
}
