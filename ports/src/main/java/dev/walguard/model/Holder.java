package dev.walguard.model;

import dev.walguard.ports.process.Descriptor;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A descriptor that some process has open on a database's main file, {@code -wal} or {@code -shm}.
 *
 * @param own whether the descriptor belongs to this process
 * @param writable whether the descriptor can write; that of a rescue which is copying the file
 *     cannot
 * @param retired whether the file was deleted or replaced, so that the path no longer names it
 * @param identity the file's {@code device:inode}; empty if it could not be examined
 * @param descriptor a path that opens the held file for as long as the process lives
 */
public record Holder(
    long pid,
    String command,
    boolean own,
    boolean writable,
    Role role,
    boolean retired,
    Optional<String> identity,
    Path descriptor) {

  /** Which of the database's files is held. */
  public enum Role {
    MAIN,
    WAL,
    SHM
  }

  /** The process in words, such as {@code pid 4121 (gateway)}. */
  public String process() {
    return "pid " + pid + " (" + (own ? "this process" : command) + ")";
  }

  /**
   * Whether this is the {@code walguard} command reading the file, as {@code watch} and {@code
   * rescue} do to save it. It commits nothing.
   */
  public boolean isWalguardReading() {
    return !writable && command.equals(Descriptor.WALGUARD);
  }
}
