package dev.walguard.domain.history;

import java.util.regex.Pattern;

/**
 * The keys of one history's objects. A segment's key depends only on its first commit, so two
 * recorders that continue the same history ask for the same key, and only one gets it.
 */
public record HistoryKeys(String id) {
  static final Pattern NUMBERED = Pattern.compile(".*/(0\\d{18})");
  static final Pattern IMAGE_PART = Pattern.compile(".*/(0\\d{18})-(\\w+)-(\\d{6})(-last)?");

  public String descriptor() {
    return id + "/database.json";
  }

  public String logFolder() {
    return id + "/log";
  }

  public String segment(long firstCommit) {
    return logFolder() + "/" + padded(firstCommit, 19);
  }

  public String imageFolder() {
    return id + "/images";
  }

  /** {@code attempt} tells the parts of an abandoned image from those of the next one. */
  public String imagePart(long commit, String attempt, int part, boolean last) {
    return imageFolder()
        + "/"
        + padded(commit, 19)
        + "-"
        + attempt
        + "-"
        + padded(part, 6)
        + (last ? "-last" : "");
  }

  public String expiryFolder() {
    return id + "/expired";
  }

  /** The empty object which says that commits before this one may have been removed on purpose. */
  public String expiry(long firstKeptCommit) {
    return expiryFolder() + "/" + padded(firstKeptCommit, 19);
  }

  private static String padded(long number, int digits) {
    String text = Long.toString(number);
    return "0".repeat(digits - text.length()) + text;
  }
}
