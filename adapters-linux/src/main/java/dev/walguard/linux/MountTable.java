package dev.walguard.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a path's mount in {@code /proc/self/mountinfo}. */
public final class MountTable implements Mounts {
  private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");
  private static final int MOUNT_POINT = 4;
  private static final int OPTIONS = 5;

  private final Path mountinfo;

  public MountTable(Path mountinfo) {
    this.mountinfo = mountinfo;
  }

  @Override
  public Optional<Mount> of(Path path) {
    List<String> lines;
    try {
      lines = new String(Files.readAllBytes(mountinfo), UTF_8).lines().toList();
    } catch (IOException e) {
      return Optional.empty();
    }
    Optional<Mount> found = Optional.empty();
    int longest = -1;
    for (String line : lines) {
      List<String> fields = List.of(line.split(" ", -1));
      int separator = fields.indexOf("-");
      if (separator <= OPTIONS || separator + 1 >= fields.size()) {
        continue;
      }
      String point = unescape(fields.get(MOUNT_POINT));
      // Of two mounts on one point, the later hides the earlier.
      if (point.length() >= longest
          && (path + "/").startsWith(point.equals("/") ? point : point + "/")) {
        longest = point.length();
        boolean readOnly = (fields.get(OPTIONS) + ",").startsWith("ro,");
        found =
            Optional.of(
                new Mount(fields.get(separator + 1), readOnly, point.equals(path.toString())));
      }
    }
    return found;
  }

  private static String unescape(String field) {
    return ESCAPE
        .matcher(field)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }
}
