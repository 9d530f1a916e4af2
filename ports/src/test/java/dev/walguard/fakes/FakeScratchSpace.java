package dev.walguard.fakes;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Scratch folders and drafts. What is copied into scratch is not durable until it is flushed. */
public final class FakeScratchSpace implements ScratchSpace, JournalWriter {
  public static final Path TEMPORARY = Path.of("/tmp");

  private final Disk disk;

  FakeScratchSpace(Disk disk) {
    this.disk = disk;
  }

  @Override
  public Scratch inSideFolder(Path sideFolder, Ownership ownership) throws IOException {
    disk.delete(sideFolder.resolve("scratch"));
    return new Folder(disk.folder(sideFolder.resolve("scratch")));
  }

  @Override
  public Scratch in(Path folder) throws IOException {
    disk.require(folder);
    return new Folder(disk.folder(vacant(folder, ".walguard-scratch-")));
  }

  @Override
  public Path temporaryFolder() {
    return TEMPORARY;
  }

  @Override
  public Draft draft(
      DatabaseFiles database, Ownership ownership, Bytes content, int pageSize, BitSet pages)
      throws IOException {
    return draftCopy(
        database, ownership, new ArrayBytes(FakeFormats.journal(true, content, pageSize, pages)));
  }

  @Override
  public Draft draftCopy(DatabaseFiles database, Ownership ownership, Bytes content)
      throws IOException {
    Path file = vacant(disk.folder(database.sideFolder().resolve("scratch")), ".draft-");
    disk.publish(file, ownership, ArrayBytes.all(content));
    return new Draft() {
      @Override
      public void publish(Path target) throws IOException {
        disk.rename(file, target);
      }

      @Override
      public void close() {
        disk.delete(file);
      }
    };
  }

  private Path vacant(Path folder, String prefix) {
    return IntStream.iterate(1, n -> n + 1)
        .mapToObj(n -> folder.resolve(prefix + n))
        .filter(path -> !disk.exists(path))
        .findFirst()
        .orElseThrow();
  }

  /** A scratch folder, which touches no file outside it. */
  public final class Folder implements Scratch {
    private final Path folder;
    private int files;

    Folder(Path folder) {
      this.folder = folder;
    }

    @Override
    public Path folder() {
      return folder;
    }

    @Override
    public Path newFile() throws IOException {
      Path file = folder.resolve(++files + ".db");
      disk.create(file, Disk.OWNER);
      return file;
    }

    @Override
    public Path copyOf(Bytes source, Progress progress) throws IOException {
      progress.step("copying", 0, source.size());
      byte[] bytes = ArrayBytes.all(source);
      disk.admit(bytes.length);
      Path copy = newFile();
      disk.write(disk.require(copy), 0, bytes);
      return copy;
    }

    @Override
    public void flush(Path file) throws IOException {
      Node node = disk.require(own(file));
      node.synced = node.bytes;
    }

    @Override
    public void discard(Path file) {
      DatabaseFiles names = new DatabaseFiles(own(file));
      List.of(file, names.wal(), names.shm(), names.journal()).forEach(disk::delete);
    }

    @Override
    public void publish(Path file, Path target, Ownership ownership) throws IOException {
      flush(file);
      disk.require(file).ownership = ownership;
      disk.link(file, target);
    }

    @Override
    public void close() {
      disk.delete(folder);
    }

    private Path own(Path file) {
      if (!file.startsWith(folder)) {
        throw new AssertionError(file + " is not in " + folder);
      }
      return file;
    }
  }
}
