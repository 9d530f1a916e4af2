package dev.walguard.darwin;

import com.sun.jna.Native;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.process.Descriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Lists processes and their open files through libproc. */
final class Processes {
  static final int SELF = (int) ProcessHandle.current().pid();

  private static final int MAX_BYTES = 64 << 20;

  private final LibSystem system;

  Processes(LibSystem system) {
    this.system = system;
  }

  List<Integer> all() throws IOException {
    ByteBuffer list =
        callWithGrowingBuffer(
            buffer -> system.proc_listpids(Layout.PROC_ALL_PIDS, 0, buffer, buffer.length));
    if (!list.hasRemaining()) {
      throw new IOException("proc_listpids failed: " + system.strerror(Native.getLastError()));
    }
    return IntStream.range(0, list.limit() / Integer.BYTES)
        .map(i -> list.getInt(i * Integer.BYTES))
        .filter(pid -> pid > 0)
        .boxed()
        .toList();
  }

  /**
   * Returns the process's open files by descriptor number, or none if the process is gone. Throws
   * if any of them cannot be inspected.
   */
  Map<Integer, Vnode> files(int pid) throws IOException {
    ByteBuffer list =
        callWithGrowingBuffer(
            buffer -> system.proc_pidinfo(pid, Layout.PROC_PIDLISTFDS, 0, buffer, buffer.length));
    if (!list.hasRemaining()) {
      requireVanished();
    }
    Map<Integer, Vnode> files = new LinkedHashMap<>();
    for (int at = 0; at + Layout.FDINFO_SIZE <= list.limit(); at += Layout.FDINFO_SIZE) {
      int fd = list.getInt(at + Layout.FDINFO_FD);
      if (list.getInt(at + Layout.FDINFO_TYPE) == Layout.PROX_FDTYPE_VNODE) {
        Optional<Vnode> vnode = Vnode.of(system, pid, fd);
        if (vnode.isPresent()) {
          files.put(fd, vnode.get());
        } else {
          requireVanished();
        }
      }
    }
    return files;
  }

  /** How many descriptors the process has on the file. */
  long count(int pid, FileId file) throws IOException {
    return files(pid).values().stream().filter(vnode -> vnode.facts().id().equals(file)).count();
  }

  String command(int pid) {
    byte[] buffer = new byte[256];
    String name =
        system.proc_name(pid, buffer, buffer.length) > 0
            ? Layout.text(buffer, 0, buffer.length)
            : "?";
    return name.equals("java") && runsWalguard(pid) ? Descriptor.WALGUARD : name;
  }

  private static boolean runsWalguard(int pid) {
    return ProcessHandle.of(pid)
        .flatMap(process -> process.info().arguments())
        .filter(
            arguments -> Descriptor.isWalguardCommand("\0" + String.join("\0", arguments) + "\0"))
        .isPresent();
  }

  /**
   * Throws unless the last call returned zero because the process or descriptor is gone, or because
   * the process has no descriptors, which sets no error.
   */
  private void requireVanished() throws IOException {
    int error = Native.getLastError();
    if (!Set.of(0, Layout.ESRCH, Layout.EBADF, Layout.ENOENT).contains(error)) {
      throw new IOException(system.strerror(error));
    }
  }

  /**
   * Repeats the call with larger buffers, because a result that fills its buffer may have been
   * truncated.
   */
  private static ByteBuffer callWithGrowingBuffer(java.util.function.ToIntFunction<byte[]> call)
      throws IOException {
    for (int size = 1024; size <= MAX_BYTES; size *= 4) {
      byte[] buffer = new byte[size];
      Native.setLastError(0);
      int length = call.applyAsInt(buffer);
      if (length < size) {
        return Layout.fields(buffer).limit(Math.max(0, length));
      }
    }
    throw new IOException("the list does not end");
  }
}
