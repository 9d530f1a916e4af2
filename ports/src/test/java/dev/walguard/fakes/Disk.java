package dev.walguard.fakes;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/**
 * One volume in memory, with inodes, hard links and times. Names are durable at once, and content
 * when it is synced. The public methods are what another program would do to the files.
 */
public final class Disk {
  public static final Ownership OWNER = new Ownership(1000, 1000, 0640);

  private static final long AMPLE = 1L << 40;

  private final Machine machine;
  private final NavigableMap<Path, Node> names = new TreeMap<>();
  private final Map<Path, Path> symlinks = new HashMap<>();
  private long inodes = 1;

  /** The size of the volume; negative if it will not say. */
  public long capacity = AMPLE;

  public Optional<Mounts.Mount> mount = Optional.of(new Mounts.Mount("ext4", false));

  Disk(Machine machine) {
    this.machine = machine;
  }

  public boolean exists(Path path) {
    return find(path).isPresent();
  }

  public byte[] read(Path path) throws IOException {
    return require(path).bytes.clone();
  }

  /** As {@code cp} does: an existing file is emptied first, and keeps its inode. */
  public void write(Path path, byte[] bytes) throws IOException {
    Node file = exists(path) ? require(path) : create(path, OWNER);
    file.set(new byte[0], machine.tick());
    patch(path, 0, bytes);
  }

  /** In place. */
  public void patch(Path path, long offset, byte[] bytes) throws IOException {
    Node file = require(path);
    write(file, offset, bytes);
    file.synced = file.bytes;
  }

  public void truncate(Path path, long size) throws IOException {
    Node file = require(path);
    resize(file, size);
    file.synced = file.bytes;
  }

  /** A file, or a folder with all that is in it. Does nothing if there is none. */
  public void delete(Path path) {
    for (Path doomed : tree(path)) {
      Node node = names.remove(doomed);
      node.links--;
      node.changed = machine.tick();
      touchFolderOf(doomed);
    }
  }

  /** Replaces what has the new name. */
  public void rename(Path from, Path to) throws IOException {
    require(from).changed = machine.tick();
    delete(to);
    for (Path moved : tree(from)) {
      Path target = to.resolve(from.relativize(moved));
      names.put(target, names.remove(moved));
      machine
          .handles()
          .filter(handle -> handle.path.equals(moved) && handle.node.equals(names.get(target)))
          .forEach(handle -> handle.path = target);
    }
    touchFolderOf(from);
    touchFolderOf(to);
  }

  public void link(Path existing, Path name) throws IOException {
    name(name, require(existing));
  }

  public void symlink(Path name, Path target) {
    symlinks.put(name, target);
  }

  /** With the folders above it. */
  public Path folder(Path path) throws IOException {
    if (!exists(path)) {
      if (path.getParent() != null) {
        folder(path.getParent());
      }
      name(path, new Node(new FileId(1, ++inodes), FileFacts.Kind.FOLDER, OWNER, machine.tick()));
    }
    if (require(path).kind != FileFacts.Kind.FOLDER) {
      throw new FileSystemException(path.toString(), null, "not a folder");
    }
    return path;
  }

  /** A named pipe that will give these bytes. */
  public void pipe(Path path, byte[] bytes) throws IOException {
    write(path, bytes);
    require(path).kind = FileFacts.Kind.OTHER;
  }

  /** Sets what every program may do with it. */
  public void chmod(Path path, boolean readable, boolean writable) throws IOException {
    Node node = require(path);
    node.readable = readable;
    node.writable = writable;
    Ownership old = node.ownership;
    node.ownership =
        new Ownership(
            old.user(),
            old.group(),
            (old.mode() & 0177) | (readable ? 0400 : 0) | (writable ? 0200 : 0));
    node.changed = machine.tick();
  }

  /** A folder's entries, by name. */
  public List<Path> list(Path folder) throws IOException {
    if (find(folder).filter(node -> !node.readable).isPresent()) {
      throw new AccessDeniedException(folder.toString());
    }
    return tree(folder).stream().filter(path -> folder.equals(path.getParent())).toList();
  }

  /** Every file and folder under it, each with its identity, time and a hash of its bytes. */
  public Map<Path, String> snapshot(Path folder) {
    Map<Path, String> all = new TreeMap<>();
    for (Path path : tree(folder)) {
      Node node = names.get(path);
      all.put(
          path,
          node.kind == FileFacts.Kind.FOLDER
              ? "folder"
              : node.id + " " + node.modified + " " + Arrays.hashCode(node.bytes));
    }
    return all;
  }

  public long used() {
    return names.values().stream().distinct().mapToLong(node -> node.bytes.length).sum();
  }

  Path resolve(Path path) {
    for (Map.Entry<Path, Path> link : symlinks.entrySet()) {
      if (path.startsWith(link.getKey())) {
        return resolve(link.getValue().resolve(link.getKey().relativize(path)));
      }
    }
    return path.normalize();
  }

  Optional<Node> find(Path path) {
    return path.startsWith(Handle.PROC)
        ? machine
            .handles()
            .filter(handle -> handle.name().equals(path))
            .map(handle -> handle.node)
            .findFirst()
        : Optional.ofNullable(names.get(resolve(path)));
  }

  Node require(Path path) throws IOException {
    return find(path).orElseThrow(() -> new NoSuchFileException(path.toString()));
  }

  Node create(Path path, Ownership ownership) throws IOException {
    return name(
        path, new Node(new FileId(1, ++inodes), FileFacts.Kind.FILE, ownership, machine.tick()));
  }

  /** A new file that is whole and durable, or not there. */
  Node publish(Path path, Ownership ownership, byte[] bytes) throws IOException {
    admit(bytes.length);
    Node file = create(path, ownership);
    file.bytes = bytes;
    file.synced = bytes;
    return file;
  }

  /** Replaces or removes a record. */
  void record(Path path, Ownership ownership, Optional<?> record) throws IOException {
    if (record.isPresent()) {
      admit(1);
      folder(path.getParent());
      requireWritable(path.getParent());
    }
    delete(path);
    if (record.isPresent()) {
      create(path, ownership).record = record.get();
    }
  }

  <T> Optional<T> record(Path path, Class<T> type) {
    return find(path).map(node -> node.record).filter(type::isInstance).map(type::cast);
  }

  void write(Node file, long offset, byte[] bytes) throws IOException {
    byte[] content =
        Arrays.copyOf(file.bytes, Math.max(file.bytes.length, (int) offset + bytes.length));
    admit(content.length - file.bytes.length);
    System.arraycopy(bytes, 0, content, (int) offset, bytes.length);
    file.set(content, machine.tick());
  }

  void resize(Node file, long size) throws IOException {
    admit(size - file.bytes.length);
    file.set(Arrays.copyOf(file.bytes, (int) size), machine.tick());
  }

  void admit(long growth) throws IOException {
    if (growth > 0 && capacity >= 0 && capacity < AMPLE && used() + growth > capacity) {
      throw new IOException("No space left on device");
    }
  }

  void losePower(Random random) {
    names.values().stream().distinct().forEach(node -> node.losePower(random));
  }

  private Node name(Path path, Node node) throws IOException {
    if (exists(path)) {
      throw new FileAlreadyExistsException(path.toString());
    }
    if (path.getParent() != null) {
      requireWritable(path.getParent());
    }
    names.put(resolve(path), node);
    node.links++;
    node.changed = machine.tick();
    touchFolderOf(path);
    return node;
  }

  private void requireWritable(Path folder) throws IOException {
    if (!require(folder).writable) {
      throw new AccessDeniedException(folder.toString());
    }
  }

  private List<Path> tree(Path root) {
    return names.tailMap(root).keySet().stream()
        .takeWhile(path -> path.toString().startsWith(root.toString()))
        .filter(path -> path.startsWith(root))
        .toList();
  }

  private void touchFolderOf(Path path) {
    Optional.ofNullable(path.getParent())
        .flatMap(this::find)
        .ifPresent(folder -> folder.set(folder.bytes, machine.tick()));
  }
}
