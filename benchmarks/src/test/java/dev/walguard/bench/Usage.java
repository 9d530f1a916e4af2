package dev.walguard.bench;

import dev.walguard.testkit.Children;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a whole process took. Files that are mapped are the system's cache, so {@code mebibytes} is
 * the peak of the process's own memory.
 */
record Usage(double seconds, double mebibytes, double megabytesFromDisk) {
  private static final Pattern ANONYMOUS = Pattern.compile("RssAnon:\\s+(\\d+) kB");
  private static final Pattern FROM_DISK = Pattern.compile("read_bytes: (\\d+)");

  /** Fails unless the command exits as it is expected to. */
  static Usage of(int exit, Object... command) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Process process =
        Children.start(
            Children.command(Stream.of(command).map(String::valueOf).toArray(String[]::new))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT));
    long memory = 0;
    long read = 0;
    while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
      memory = Math.max(memory, figure(process, "status", ANONYMOUS));
      read = Math.max(read, figure(process, "io", FROM_DISK));
    }
    if (process.exitValue() != exit) {
      throw new IOException(List.of(command) + " exited with " + process.exitValue());
    }
    return new Usage((System.nanoTime() - start) / 1e9, memory / 1024.0, read / 1e6);
  }

  @Override
  public String toString() {
    return "%.1f s, %.0f MiB, %.0f MB from disk".formatted(seconds, mebibytes, megabytesFromDisk);
  }

  private static long figure(Process process, String file, Pattern pattern) {
    try {
      Matcher found = pattern.matcher(Files.readString(Path.of("/proc/" + process.pid(), file)));
      return found.find() ? Long.parseLong(found.group(1)) : 0;
    } catch (IOException ended) {
      return 0;
    }
  }
}
