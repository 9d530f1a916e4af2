package dev.walguard.sqlite.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/**
 * Copies, writes and renames files so that the result is on disk when a method returns. An
 * interrupt does not break these operations.
 */
public final class DurableFiles {
  private static final int BUFFER_BYTES = 1 << 20;

  private DurableFiles() {}

  /** A file's name, length and SHA-256. */
  public record Digest(String name, long size, String sha256) {}

  /** Writes {@code source} into {@code target}, which must exist and be empty. */
  public static Digest copy(Bytes source, Path target, Progress progress) throws IOException {
    try (FileOutputStream out = new FileOutputStream(target.toFile())) {
      Digest digest = digest(source, String.valueOf(target.getFileName()), out, progress);
      sync(target);
      return digest;
    }
  }

  public static Digest digest(Bytes source, String name, OutputStream copy, Progress progress)
      throws IOException {
    MessageDigest sha = sha256();
    long size = transfer(source, new java.security.DigestOutputStream(copy, sha), progress);
    return new Digest(name, size, HexFormat.of().formatHex(sha.digest()));
  }

  /** Fills an empty file, without syncing it. */
  public static void fill(Path target, Bytes source, Progress progress) throws IOException {
    long size = source.size();
    long done = 0;
    for (long count = 1; done < size && count > 0; done += count) {
      progress.step("copying", done, size);
      count = source.appendTo(target, done, Math.min(size - done, 32L * BUFFER_BYTES));
    }
    try (OutputStream out = new FileOutputStream(target.toFile(), true)) {
      transfer(source, done, size, out, progress);
    }
  }

  /** Copies all of the source to the stream, and returns the number of bytes. */
  public static long transfer(Bytes source, OutputStream out, Progress progress)
      throws IOException {
    return transfer(source, 0, source.size(), out, progress);
  }

  /** Throws if the source ends before {@code size}. */
  private static long transfer(
      Bytes source, long from, long size, OutputStream out, Progress progress) throws IOException {
    byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, size - from)];
    for (long done = from; done < size; ) {
      progress.step("copying", done, size);
      int count = source.read(done, buffer, (int) Math.min(buffer.length, size - done));
      if (count == 0) {
        throw new EOFException("a file shrank while it was being copied");
      }
      out.write(buffer, 0, count);
      done += count;
    }
    return size;
  }

  public static Digest digest(Path file) throws IOException {
    try (FileBytes bytes = new FileBytes(file)) {
      return digest(
          bytes,
          String.valueOf(file.getFileName()),
          OutputStream.nullOutputStream(),
          Progress.NONE);
    }
  }

  public static void write(Path target, String text) throws IOException {
    try (FileOutputStream out = new FileOutputStream(target.toFile())) {
      out.write(text.getBytes(UTF_8));
      sync(target);
    }
  }

  /** Renames in one step, replacing a file of that name. */
  public static void publish(Path draft, Path target) throws IOException {
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    syncFolderOf(target);
  }

  public static void syncFolderOf(Path path) throws IOException {
    if (DiskLookup.UNIX) {
      force(path.toAbsolutePath().resolveSibling("."), StandardOpenOption.READ);
    }
  }

  /**
   * Syncs a file. Never use it on a file that SQLite has locks on: closing the descriptor would
   * drop them.
   */
  public static void sync(Path file) throws IOException {
    force(file, StandardOpenOption.WRITE);
  }

  /**
   * A channel is used because on macOS its {@code force} is F_FULLFSYNC, and {@code
   * FileDescriptor.sync} is not. It is asynchronous because an interrupt does not close such a
   * channel.
   */
  private static void force(Path path, StandardOpenOption mode) throws IOException {
    try (java.nio.channels.AsynchronousFileChannel channel =
        java.nio.channels.AsynchronousFileChannel.open(path, mode)) {
      channel.force(true);
    }
  }

  /** Removes a file or a whole folder, never following a link. */
  public static void removeTree(Path root) throws IOException {
    if (Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS)) {
      for (Path child : list(root)) {
        removeTree(child);
      }
    }
    Files.deleteIfExists(root);
  }

  /** Lists a folder's entries, sorted by name. The list is empty if there is no such folder. */
  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }
}
