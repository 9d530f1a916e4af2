package dev.walguard.darwin;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.process.ScanFilter;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Finds the files that processes have open on macOS, through libproc. */
public final class LibprocOpenFileScanner implements OpenFileScanner {
  private final Processes processes;
  private final FileLookup lookup;
  private final Duration timeLimit;

  /** A process that has not been inspected within the time limit is reported as uninspected. */
  public LibprocOpenFileScanner(LibSystem system, FileLookup lookup, Duration timeLimit) {
    this.processes = new Processes(system);
    this.lookup = lookup;
    this.timeLimit = timeLimit;
  }

  @Override
  public Scan scan(String name, Set<FileId> known) {
    List<Integer> pids;
    try {
      pids =
          processes.all().stream()
              .sorted(Comparator.comparing(pid -> pid != Processes.SELF))
              .toList();
    } catch (IOException e) {
      return Scan.failed(String.valueOf(e.getMessage()));
    }
    Map<Integer, List<Descriptor>> inspected = new ConcurrentHashMap<>();
    // The scan runs on its own thread, because a file on a dead network mount blocks the call that
    // asks about it.
    FutureTask<Boolean> scanTask =
        new FutureTask<>(
            () -> {
              pids.stream()
                  .takeWhile(unused -> !Thread.currentThread().isInterrupted())
                  .forEach(
                      pid ->
                          descriptors(pid, name, known)
                              .ifPresent(found -> inspected.put(pid, found)));
              return true;
            });
    Thread thread = new Thread(scanTask, "walguard-scan");
    thread.setDaemon(true);
    thread.start();
    await(scanTask);
    Map<Integer, List<Descriptor>> seen = Map.copyOf(inspected);
    return new Scan(
        pids.stream().flatMap(pid -> seen.getOrDefault(pid, List.of()).stream()).toList(),
        pids.stream().filter(pid -> !seen.containsKey(pid)).map(Long::valueOf).toList(),
        Optional.empty());
  }

  @Override
  public Scan scanOwn(String name, Set<FileId> known) {
    return descriptors(Processes.SELF, name, known)
        .map(found -> new Scan(found, List.of(), Optional.empty()))
        .orElse(Scan.failed("this process's descriptors cannot be listed"));
  }

  @Override
  public boolean isStillOpen(Descriptor descriptor) {
    try {
      return descriptor.id().isEmpty()
          || processes.count((int) descriptor.pid(), descriptor.id().get()) > 0;
    } catch (IOException e) {
      return true;
    }
  }

  /** macOS has no table of locks. */
  @Override
  public Optional<Set<Long>> lockers(FileId file) {
    return Optional.empty();
  }

  @Override
  public OptionalInt countOwn(FileId file) {
    try {
      return OptionalInt.of((int) processes.count(Processes.SELF, file));
    } catch (IOException e) {
      return OptionalInt.empty();
    }
  }

  /**
   * Keeps waiting when interrupted, so that an interrupt cannot make a holder appear as
   * uninspected.
   */
  private void await(FutureTask<Boolean> scanTask) {
    boolean interrupted = false;
    for (long end = System.nanoTime() + timeLimit.toNanos(); !scanTask.isDone(); ) {
      try {
        scanTask.get(end - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | java.util.concurrent.TimeoutException e) {
        scanTask.cancel(true);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Empty if the process may not be inspected. */
  private Optional<List<Descriptor>> descriptors(int pid, String name, Set<FileId> known) {
    Map<Integer, Vnode> files;
    try {
      files = processes.files(pid);
    } catch (IOException e) {
      return Optional.empty();
    }
    Map<Integer, String> paths = new LinkedHashMap<>();
    files.forEach((fd, vnode) -> paths.put(fd, respelled(vnode.path(), name)));
    ScanFilter filter = new ScanFilter(name, paths.values());
    List<Descriptor> found = new ArrayList<>();
    files.forEach(
        (fd, vnode) -> {
          String path = paths.getOrDefault(fd, "");
          if (filter.wants(
              path,
              () -> vnode.writable() && vnode.facts().kind() == FileFacts.Kind.FILE,
              () -> known.contains(vnode.facts().id()))) {
            found.add(
                new Descriptor(
                    pid,
                    processes.command(pid),
                    pid == Processes.SELF,
                    vnode.writable(),
                    handle(pid, fd, vnode),
                    path,
                    Optional.of(vnode.facts().id()),
                    identity(path.substring(0, path.lastIndexOf('/') + 1))));
          }
        });
    return Optional.of(found);
  }

  /** Another process's unlinked file cannot be opened, so it gets a path that names nothing. */
  private Path handle(int pid, int fd, Vnode vnode) {
    return vnode
        .named(lookup)
        .orElse(
            Path.of(
                pid == Processes.SELF ? "/dev/fd/" + fd : "/dev/fd/unreachable-" + pid + "-" + fd));
  }

  /**
   * Returns the path with the database's name as the caller spells it, if the volume treats both
   * spellings as the same file.
   */
  private String respelled(String path, String name) {
    String main = DatabaseFiles.stem(path).orElse(path);
    String folder = main.substring(0, main.lastIndexOf('/') + 1);
    String spelled = main.substring(folder.length());
    boolean same =
        !spelled.equals(name)
            && composed(spelled).equalsIgnoreCase(composed(name))
            && identity(main).equals(identity(folder + name));
    return same ? folder + name + path.substring(main.length()) : path;
  }

  private Optional<FileId> identity(String path) {
    try {
      return path.isEmpty() ? Optional.empty() : lookup.identity(Path.of(path));
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  private static String composed(String name) {
    return java.text.Normalizer.normalize(name, java.text.Normalizer.Form.NFC);
  }
}
