package dev.walguard.fakes;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Optional;

/** What is done by path. */
public final class FakePaths implements FileLookup, PathChanges, OpenFiles, Mounts {
  private final Program program;
  private final Disk disk;

  FakePaths(Program program) {
    this.program = program;
    this.disk = program.machine.disk;
  }

  @Override
  public Optional<FileFacts> stat(Path path) {
    return disk.find(path).map(Node::facts);
  }

  @Override
  public Path resolve(Path path) {
    return disk.resolve(path);
  }

  @Override
  public Access access(Path path) {
    Optional<Node> node = disk.find(path);
    return new Access(
        node.map(found -> found.readable).orElse(true),
        node.map(found -> found.writable).orElse(true),
        "app",
        "app");
  }

  @Override
  public Optional<Space> space(Path path) {
    return disk.capacity < 0
        ? Optional.empty()
        : Optional.of(new Space(Math.max(0, disk.capacity - disk.used()), disk.capacity));
  }

  @Override
  public void remove(Path path) {
    disk.delete(path);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    if (disk.exists(to)) {
      throw new FileAlreadyExistsException(to.toString());
    }
    disk.rename(from, to);
  }

  @Override
  public void createPrivately(Path file) throws IOException {
    disk.folder(file.getParent());
    if (!disk.exists(file)) {
      disk.create(file, new Ownership(Disk.OWNER.user(), Disk.OWNER.group(), 0600));
    }
  }

  @Override
  public void createFolder(Path folder, Ownership ownership) throws IOException {
    if (!disk.exists(folder)) {
      setOwnership(disk.folder(folder), ownership);
    }
  }

  @Override
  public void setOwnership(Path file, Ownership ownership) throws IOException {
    disk.require(file).ownership = ownership;
  }

  @Override
  public OpenFile open(Path path, boolean writable) throws IOException {
    return program.handle(path, writable);
  }

  @Override
  public Optional<String> whyUnprotected() {
    return program.whyUnprotected;
  }

  @Override
  public Optional<Mount> of(Path path) {
    return disk.mount;
  }
}
