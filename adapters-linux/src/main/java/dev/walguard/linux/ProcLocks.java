package dev.walguard.linux;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.walguard.ports.fs.FileId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the processes that hold POSIX locks on a file, by reading {@code /proc/locks}. */
final class ProcLocks {
  /**
   * Matches a POSIX lock that is held, and not awaited. The device is ignored, because on btrfs it
   * differs from the one that stat reports.
   */
  private static final Pattern POSIX =
      Pattern.compile("\\d+: POSIX +\\w+ +\\w+ +(\\d{1,18}) \\p{XDigit}+:\\p{XDigit}+:(\\d+) .*");

  private ProcLocks() {}

  static Set<Long> lockers(Path table, FileId file) throws IOException {
    String inode = Long.toUnsignedString(file.inode());
    Set<Long> pids = new HashSet<>();
    // Read twice: the kernel returns the table in pieces, and a line can be skipped between two
    // pieces while other locks change.
    for (int reading = 0; reading < 2; reading++) {
      for (String line : Files.readAllLines(table, US_ASCII)) {
        Matcher lock = POSIX.matcher(line);
        if (lock.matches() && lock.group(2).equals(inode)) {
          pids.add(Long.parseLong(lock.group(1)));
        }
      }
    }
    return pids;
  }
}
