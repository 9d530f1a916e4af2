package dev.walguard.ports.process;

import dev.walguard.ports.fs.FileId;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A file descriptor that some process has open.
 *
 * @param own whether the descriptor belongs to this process
 * @param writable whether it was opened for writing; true if that could not be determined
 * @param handle a path that opens this very file, even if it was deleted or renamed
 * @param path the file's last path, as the holding process sees the file system
 * @param id the file's identity; empty if the descriptor could not be examined
 * @param folder the identity of the folder of {@code path}, as the holding process sees it; empty
 *     if the folder is gone or unknown
 */
public record Descriptor(
    long pid,
    String command,
    boolean own,
    boolean writable,
    Path handle,
    String path,
    Optional<FileId> id,
    Optional<FileId> folder) {

  /** The {@code command} of a JVM that runs the {@code walguard} command. */
  public static final String WALGUARD = "walguard";

  private static final Pattern WALGUARD_ARGUMENTS =
      Pattern.compile("\0(-jar\0([^\0]*/)?walguard[^/\0]*\\.jar|dev\\.walguard\\.cli\\.Main)\0");

  /**
   * Whether a JVM with these arguments runs the {@code walguard} command. Each argument has a NUL
   * before and after it.
   */
  public static boolean isWalguardCommand(String arguments) {
    return WALGUARD_ARGUMENTS.matcher(arguments).find();
  }

  /** The last part of the path. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
