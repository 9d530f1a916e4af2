package dev.walguard.sqlite.io;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Names the user that this process runs as, who in a container often has a uid and no account. */
public final class ProcessUser {
  private static final String NO_ACCOUNT = "?";

  private ProcessUser() {}

  /** The account's name, or else the uid. {@code chown} takes either. */
  public static String name() {
    String name = System.getProperty("user.name", NO_ACCOUNT);
    return name.equals(NO_ACCOUNT) ? uid().orElse(name) : name;
  }

  /** The effective uid, where the system has {@code /proc}. */
  public static Optional<String> uid() {
    try {
      return Files.readAllLines(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1).stream()
          .filter(line -> line.startsWith("Uid:"))
          .map(line -> line.split("\\s+", -1)[2])
          .findFirst();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
