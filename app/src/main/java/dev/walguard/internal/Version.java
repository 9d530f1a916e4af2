package dev.walguard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Reads walguard's version from a resource that the build fills in. */
public final class Version {
  private Version() {}

  public static String text() {
    try (InputStream in =
        Objects.requireNonNull(Version.class.getResourceAsStream("version.txt"))) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns one number of the version: index 0 is the major version, and index 1 the minor version.
   */
  public static int part(int index) {
    return Integer.parseInt(text().split("\\D", -1)[index]);
  }
}
