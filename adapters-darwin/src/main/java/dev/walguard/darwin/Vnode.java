package dev.walguard.darwin;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The facts about an open file that libproc returns in a {@code vnode_fdinfowithpath}.
 *
 * @param path the file's last path, with links resolved and in the letter case that its opener
 *     used; it does not show whether the file was deleted
 */
record Vnode(FileFacts facts, long born, boolean writable, String path) {
  /** Empty on failure, with the reason in errno. */
  static Optional<Vnode> of(LibSystem system, int pid, int fd) {
    byte[] struct = new byte[Layout.VNODE_SIZE];
    return system.proc_pidfdinfo(pid, fd, Layout.PROC_PIDFDVNODEPATHINFO, struct, struct.length)
            == struct.length
        ? Optional.of(decode(struct))
        : Optional.empty();
  }

  static Vnode decode(byte[] struct) {
    ByteBuffer fields = Layout.fields(struct);
    int mode = fields.getChar(Layout.VNODE_MODE);
    // The device is read as signed. It is unsigned in this struct, but signed in the stat result
    // that it is compared with.
    FileId id = new FileId(fields.getInt(Layout.VNODE_DEV), fields.getLong(Layout.VNODE_INO));
    FileFacts facts =
        new FileFacts(
            id,
            FileFacts.Kind.ofMode(mode),
            fields.getLong(Layout.VNODE_LENGTH),
            nanos(fields, Layout.VNODE_MTIME),
            nanos(fields, Layout.VNODE_CTIME),
            fields.getChar(Layout.VNODE_NLINK),
            new Ownership(
                fields.getInt(Layout.VNODE_UID), fields.getInt(Layout.VNODE_GID), mode & 0777));
    return new Vnode(
        facts,
        nanos(fields, Layout.VNODE_BIRTHTIME),
        (fields.getInt(Layout.VNODE_OPEN_FLAGS) & Layout.FWRITE) != 0,
        Layout.text(struct, Layout.VNODE_PATH, Layout.VNODE_SIZE - Layout.VNODE_PATH));
  }

  /** Returns the file's path, if that path still names this file. */
  Optional<Path> named(FileLookup lookup) {
    try {
      return lookup.pathRefersTo(Path.of(path), facts.id())
          ? Optional.of(Path.of(path))
          : Optional.empty();
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  private static long nanos(ByteBuffer fields, int seconds) {
    return TimeUnit.SECONDS.toNanos(fields.getLong(seconds)) + fields.getLong(seconds + Long.BYTES);
  }
}
