package dev.walguard.domain.salvage;

import java.util.Locale;
import java.util.Map;

/**
 * The SQLite that last changed a file's first page, and the one that walguard runs, as header bytes
 * 96 to 99 store them. The writer is 0 if the header was destroyed.
 */
public record SqliteVersions(int writer, int own) {
  /** The version since which each of these words cannot be a name without quotes. */
  private static final Map<String, Integer> RESERVED_SINCE =
      Map.of("nothing", 3_024_000, "returning", 3_035_000);

  private static final int VERSION_4 = 4_000_000;

  public boolean differ() {
    return writer != own;
  }

  public boolean writerIsNewer() {
    return writer > own && writer < VERSION_4;
  }

  /** Whether the writer can be expected to understand SQL that gives our SQLite this error. */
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

  /** "SQLite 3.40.1". */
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
