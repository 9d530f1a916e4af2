package dev.walguard.fakes;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.sessions.Spool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The spool. A file in it that it did not write cannot be read. */
public final class FakeSpool implements Spool {
  private final Disk disk;

  FakeSpool(Disk disk) {
    this.disk = disk;
  }

  @Override
  public Path add(DatabaseFiles store, Ownership ownership, Batch batch) throws IOException {
    Path file = Bundles.vacant(disk, store.sideFolder().resolve("spool"), batch.time());
    disk.record(
        file,
        ownership,
        Optional.of(
            new Batch(batch.time(), List.copyOf(batch.sessions()), List.copyOf(batch.messages()))));
    return file;
  }

  @Override
  public List<Path> list(DatabaseFiles store) throws IOException {
    return disk.list(store.sideFolder().resolve("spool"));
  }

  @Override
  public Batch read(Path file) throws IOException {
    return disk.record(file, Batch.class)
        .orElseThrow(() -> new IOException(file + " is not a record that walguard wrote"));
  }

  @Override
  public void remove(Path file) {
    disk.delete(file);
  }
}
