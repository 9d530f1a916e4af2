package dev.walguard.ports.process;

import dev.walguard.ports.fs.FileId;
import java.nio.file.Path;
import java.util.Optional;

/**
 * An open file in some process.
 *
 * @param own whether the process is this one
 * @param writable whether it was opened for writing, or that could not be found out
 * @param handle a path that opens this very file, whatever became of its name
 * @param path the file's last name, as its holder sees the file system
 * @param id empty if the descriptor is there but could not be examined
 * @param folder the folder of {@code path} as its holder sees it; empty if gone or unknown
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

  /** The last part of the path. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
