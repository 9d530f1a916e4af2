package dev.walguard.domain.salvage;

import java.util.Locale;
import java.util.Map;

/**
 * Compares the version of SQLite that wrote a database with the version that walguard runs. Both
 * are numbers such as 3040001, as in header bytes 96 to 99.
 *
 * @param writer the version that last changed the first page, or 0 if the header was destroyed
 * @param own the version that walguard runs
 */
public record SqliteVersions(int writer, int own) {
  /** The version in which each of these words became a keyword that cannot be an unquoted name. */
  private static final Map<String, Integer> RESERVED_SINCE =
      Map.of("nothing", 3_024_000, "returning", 3_035_000);

  private static final int VERSION_4 = 4_000_000;

  public boolean differ() {
    return writer != own;
  }

  public boolean writerIsNewer() {
    return writer > own && writer < VERSION_4;
  }

  /**
   * Whether the difference in versions explains this syntax error from walguard's SQLite. It does
   * if the writer is newer, or if the error is about a word that was not yet a keyword for the
   * writer.
   */
  boolean explainSyntaxError(String error) {
    String lowerCase = error.toLowerCase(Locale.ROOT);
    return writerIsNewer()
        || (writer > 0
            && RESERVED_SINCE.entrySet().stream()
                .anyMatch(
                    word ->
                        writer < word.getValue()
                            && lowerCase.contains("near \"" + word.getKey() + "\"")));
  }

  /** Returns the writer's version for a message, such as "SQLite 3.40.1". */
  public String writerName() {
    return writer > 0 && writer < VERSION_4 ? name(writer) : "an unknown version of SQLite";
  }

  public String ownName() {
    return name(own);
  }

  private static String name(int version) {
    return "SQLite " + version / 1_000_000 + "." + version / 1000 % 1000 + "." + version % 1000;
  }
}
