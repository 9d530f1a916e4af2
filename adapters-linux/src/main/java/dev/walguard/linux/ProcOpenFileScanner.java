package dev.walguard.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.process.ScanFilter;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Finds the files that processes have open on Linux, by reading {@code /proc}. It needs no native
 * code.
 */
public final class ProcOpenFileScanner implements OpenFileScanner {
  private static final String DELETED = " (deleted)";

  /** The kernel gives the initial pid namespace this fixed number (PROC_PID_INIT_INO). */
  private static final String INITIAL_PID_NAMESPACE = "pid:[4026531836]";

  private final Path proc;
  private final FileLookup lookup;

  public ProcOpenFileScanner(Path proc, FileLookup lookup) {
    this.proc = proc;
    this.lookup = lookup;
  }

  @Override
  public Scan scan(String name, Set<FileId> known) {
    try {
      return scan(numericEntries(proc), name, known);
    } catch (IOException e) {
      return Scan.failed(proc + " cannot be read: " + e);
    }
  }

  @Override
  public Scan scanOwn(String name, Set<FileId> known) {
    try {
      return scan(List.of(self()), name, known);
    } catch (IOException e) {
      return Scan.failed(proc + " cannot be read: " + e);
    }
  }

  @Override
  public OptionalInt countOwn(FileId file) {
    Integer count = countOwnOfEach(Set.of(file)).get(file);
    return count == null ? OptionalInt.empty() : OptionalInt.of(count);
  }

  @Override
  public Map<FileId, Integer> countOwnOfEach(Set<FileId> files) {
    Path folder = proc.resolve("self/fd");
    String[] numbers = folder.toFile().list();
    if (numbers == null) {
      return Map.of();
    }
    Map<FileId, Integer> counts = new HashMap<>();
    files.forEach(file -> counts.put(file, 0));
    for (String number : numbers) {
      Path handle = folder.resolve(number);
      Optional<FileId> file = identity(handle);
      if (file.isPresent() && files.contains(file.get()) && !isPathOnly(handle)) {
        counts.merge(file.get(), 1, Integer::sum);
      }
    }
    return counts;
  }

  @Override
  public boolean isStillOpen(Descriptor descriptor) {
    try {
      return descriptor.id().isEmpty()
          || lookup.identity(descriptor.handle()).equals(descriptor.id());
    } catch (IOException e) {
      return Files.exists(descriptor.handle(), LinkOption.NOFOLLOW_LINKS);
    }
  }

  @Override
  public boolean isConfined() {
    try {
      return !Files.readSymbolicLink(proc.resolve("self/ns/pid"))
          .toString()
          .equals(INITIAL_PID_NAMESPACE);
    } catch (IOException e) {
      // A kernel without pid namespaces has no such link.
      return false;
    }
  }

  @Override
  public Optional<Set<Long>> lockers(FileId file) {
    try {
      return Optional.of(ProcLocks.lockers(proc.resolve("locks"), file));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private Scan scan(List<Path> processes, String name, Set<FileId> known) throws IOException {
    Path self = self();
    List<Descriptor> found = new ArrayList<>();
    List<Long> uninspected = new ArrayList<>();
    for (Path process : processes) {
      try {
        found.addAll(descriptors(process, process.equals(self), name, known));
      } catch (IOException e) {
        if (Files.exists(process)) {
          uninspected.add(pid(process));
        }
      }
    }
    return new Scan(List.copyOf(found), List.copyOf(uninspected), Optional.empty());
  }

  private List<Descriptor> descriptors(Path process, boolean own, String name, Set<FileId> known)
      throws IOException {
    Map<Path, String> links = links(process);
    ScanFilter filter =
        new ScanFilter(
            name, links.values().stream().map(ProcOpenFileScanner::withoutDeletedSuffix).toList());
    List<Descriptor> found = new ArrayList<>();
    links.forEach(
        (handle, link) -> {
          if (filter.wants(
              withoutDeletedSuffix(link),
              () -> isWritable(handle) && Files.isRegularFile(handle),
              () -> !known.isEmpty() && identity(handle).filter(known::contains).isPresent())) {
            describe(process, own, handle, link).ifPresent(found::add);
          }
        });
    return found;
  }

  private Optional<Descriptor> describe(Path process, boolean own, Path handle, String link) {
    Optional<FileId> id;
    try {
      id = lookup.identity(handle);
      if (id.isEmpty()) {
        return Optional.empty();
      }
    } catch (IOException e) {
      id = Optional.empty();
    }
    if (isPathOnly(handle)) {
      return Optional.empty();
    }
    // A descriptor that is gone (ENOENT, ESRCH), or whose number was reused, is not reported.
    if (!stillLinks(handle, link)) {
      return Optional.empty();
    }
    Path root = process.resolve("root");
    boolean suffixIsPartOfName = id.isPresent() && identity(root, link).equals(id);
    String path = suffixIsPartOfName ? link : withoutDeletedSuffix(link);
    Optional<FileId> folder = identity(root, path.substring(0, path.lastIndexOf('/') + 1));
    return Optional.of(
        new Descriptor(
            pid(process), command(process), own, isWritable(handle), handle, path, id, folder));
  }

  /**
   * Whether the descriptor was opened with {@code O_PATH}. Such a descriptor cannot read, write or
   * hold a lock, so its process is not a holder.
   */
  private static boolean isPathOnly(Path handle) {
    try {
      Set<PosixFilePermission> mode =
          Files.getPosixFilePermissions(handle, LinkOption.NOFOLLOW_LINKS);
      return !mode.contains(PosixFilePermission.OWNER_READ)
          && !mode.contains(PosixFilePermission.OWNER_WRITE);
    } catch (IOException e) {
      return false;
    }
  }

  /** The link's own permissions are the descriptor's mode. */
  private static boolean isWritable(Path handle) {
    try {
      return Files.getPosixFilePermissions(handle, LinkOption.NOFOLLOW_LINKS)
          .contains(PosixFilePermission.OWNER_WRITE);
    } catch (IOException e) {
      return Files.exists(handle, LinkOption.NOFOLLOW_LINKS);
    }
  }

  /**
   * Returns the process's descriptors that refer to paths, each with the target of its link in
   * {@code /proc}.
   */
  private static Map<Path, String> links(Path process) throws IOException {
    Map<Path, String> links = new LinkedHashMap<>();
    for (Path handle : numericEntries(process.resolve("fd"))) {
      try {
        String link = Files.readSymbolicLink(handle).toString();
        if (link.startsWith("/")) {
          links.put(handle, link);
        }
      } catch (AccessDeniedException e) {
        throw e;
      } catch (IOException e) {
        // Closed since it was listed, or its path is longer than any that SQLite accepts.
      }
    }
    return links;
  }

  private static boolean stillLinks(Path handle, String link) {
    try {
      return withoutDeletedSuffix(Files.readSymbolicLink(handle).toString())
          .equals(withoutDeletedSuffix(link));
    } catch (IOException e) {
      return Files.exists(handle, LinkOption.NOFOLLOW_LINKS);
    }
  }

  private Optional<FileId> identity(Path handle) {
    try {
      return lookup.identity(handle);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private Optional<FileId> identity(Path root, String path) {
    try {
      return lookup.identity(Path.of(root + path));
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  private Path self() throws IOException {
    return proc.resolve(Files.readSymbolicLink(proc.resolve("self")));
  }

  private static String command(Path process) {
    try {
      String name = new String(Files.readAllBytes(process.resolve("comm")), UTF_8).strip();
      return name.equals("java")
              && Descriptor.isWalguardCommand(
                  new String(Files.readAllBytes(process.resolve("cmdline")), UTF_8))
          ? Descriptor.WALGUARD
          : name;
    } catch (IOException e) {
      return "?";
    }
  }

  private static long pid(Path process) {
    return Long.parseLong(String.valueOf(process.getFileName()));
  }

  private static String withoutDeletedSuffix(String link) {
    return link.endsWith(DELETED) ? link.substring(0, link.length() - DELETED.length()) : link;
  }

  private static List<Path> numericEntries(Path folder) throws IOException {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder)) {
      for (Path entry : listing) {
        if (Character.isDigit(String.valueOf(entry.getFileName()).charAt(0))) {
          entries.add(entry);
        }
      }
    } catch (DirectoryIteratorException e) {
      throw new IOException(e);
    }
    return entries;
  }
}
