package dev.walguard.domain.history;

import dev.walguard.domain.refusal.Refusal;
import java.net.URL;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the text that says where a history is kept. */
public final class Destinations {
  private static final Pattern S3 = Pattern.compile("(?i)s3://([a-z0-9._-]+(?:/[^?#@]*?)?)/*");
  private static final Pattern URL = Pattern.compile("(?i)[a-z][a-z0-9+.-]+:/.*");

  private Destinations() {}

  /**
   * Returns an absolute folder, or an S3 URL without a slash at its end. A refusal does not repeat
   * a URL, because that may have a secret in it.
   */
  public static String normalize(String text) throws Refusal {
    Matcher s3 = S3.matcher(text.strip());
    if (s3.matches()) {
      return "s3://" + s3.group(1);
    }
    if (text.isBlank() || text.contains("://") || URL.matcher(text.strip()).matches()) {
      throw Refusal.badInput(
          "A history is kept in a folder, or in s3://bucket/prefix. Keys and the endpoint do not go into that URL: set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL.");
    }
    try {
      return Path.of(text).toAbsolutePath().normalize().toString();
    } catch (InvalidPathException e) {
      throw Refusal.badInput(text + " cannot be the name of a folder: " + e.getReason() + ".");
    }
  }

  /** The folder that a normalized destination names; empty for a URL. */
  public static Optional<Path> folder(String destination) {
    return destination.contains("://") ? Optional.empty() : Optional.of(Path.of(destination));
  }
}
