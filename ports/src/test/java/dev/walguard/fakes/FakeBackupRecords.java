package dev.walguard.fakes;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.BackupRecords;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The index of the backups, and the record of a wipe. */
public final class FakeBackupRecords implements BackupRecords {
  private record Index(List<Entry> entries) {}

  private final Disk disk;

  FakeBackupRecords(Disk disk) {
    this.disk = disk;
  }

  @Override
  public List<Entry> index(DatabaseFiles database) {
    return disk.record(database.sideFolder().resolve("backups.json"), Index.class)
        .map(Index::entries)
        .orElse(List.of());
  }

  @Override
  public void setIndex(DatabaseFiles database, Ownership ownership, List<Entry> entries)
      throws IOException {
    disk.record(
        database.sideFolder().resolve("backups.json"),
        ownership,
        Optional.of(new Index(List.copyOf(entries))));
  }

  @Override
  public Optional<Emptied> emptied(DatabaseFiles database) {
    return disk.record(database.sideFolder().resolve("emptied.json"), Emptied.class);
  }

  @Override
  public void setEmptied(DatabaseFiles database, Ownership ownership, Optional<Emptied> record)
      throws IOException {
    disk.record(database.sideFolder().resolve("emptied.json"), ownership, record);
  }
}
