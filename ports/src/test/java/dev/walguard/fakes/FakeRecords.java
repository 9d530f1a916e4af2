package dev.walguard.fakes;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/** The records of damage and of repairs. */
public final class FakeRecords implements DamageRecords, RepairRecords {
  private final Disk disk;

  FakeRecords(Disk disk) {
    this.disk = disk;
  }

  @Override
  public boolean exists(DatabaseFiles database) {
    return disk.exists(database.sideFolder().resolve("damaged.json"));
  }

  @Override
  public void write(DatabaseFiles database, Ownership ownership, Instant time) throws IOException {
    disk.record(database.sideFolder().resolve("damaged.json"), ownership, Optional.of(time));
  }

  @Override
  public void clear(DatabaseFiles database) {
    disk.delete(database.sideFolder().resolve("damaged.json"));
  }

  @Override
  public Path lockFile(DatabaseFiles database, Ownership ownership) throws IOException {
    Path lock = disk.folder(database.sideFolder()).resolve("lock");
    if (!disk.exists(lock)) {
      disk.create(lock, ownership);
    }
    return lock;
  }

  @Override
  public Optional<Attempts> attempts(DatabaseFiles database) {
    return disk.record(database.sideFolder().resolve("ledger.json"), Attempts.class);
  }

  @Override
  public void setAttempts(DatabaseFiles database, Ownership ownership, Optional<Attempts> attempts)
      throws IOException {
    disk.record(database.sideFolder().resolve("ledger.json"), ownership, attempts);
  }

  @Override
  public Optional<UndoPoint> undoPoint(DatabaseFiles database) {
    return disk.record(database.sideFolder().resolve("undo.json"), UndoPoint.class);
  }

  @Override
  public void setUndoPoint(DatabaseFiles database, Ownership ownership, Optional<UndoPoint> copy)
      throws IOException {
    disk.record(database.sideFolder().resolve("undo.json"), ownership, copy);
  }
}
