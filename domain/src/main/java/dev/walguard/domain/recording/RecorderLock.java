package dev.walguard.domain.recording;

import dev.walguard.domain.generation.JobLock;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The lock that makes one of several processes a database's recorder, and the signs that it has to
 * let go for a job.
 */
public final class RecorderLock {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    RecorderLock create(DatabaseFiles db, WriteGate gate);
  }

  private final JobLock jobLock;
  private final FileLookup lookup;
  private final DatabaseFiles db;
  private final WriteGate gate;
  private @Nullable OpenFile file;
  private boolean held;

  public RecorderLock(JobLock jobLock, FileLookup lookup, DatabaseFiles db, WriteGate gate) {
    this.jobLock = jobLock;
    this.lookup = lookup;
    this.db = db;
    this.gate = gate;
  }

  /** The owner of the database; empty while it does not exist. */
  Optional<Ownership> ownership() throws IOException {
    return lookup.stat(db.main()).map(FileFacts::ownership);
  }

  /** Whether the lock was held on a file that has since been deleted with the side folder. */
  boolean isLost() throws IOException {
    return file != null && file.facts().links() == 0;
  }

  boolean tryAcquire(Ownership ownership) throws IOException {
    if (file == null) {
      file = jobLock.open(db, ownership);
    }
    held = held || file.tryLock(JobLock.Kind.RECORDER.range(), OpenFile.Lock.WRITE);
    gate.setRecorderElsewhere(held ? null : file);
    return held;
  }

  OpenFile file() {
    return Objects.requireNonNull(file);
  }

  /** Whether a repair, restore or rescue wants the database to itself. */
  boolean isJobWaiting() throws IOException {
    return file().lockedByAnother(JobLock.Kind.REPLACING.range()).isPresent()
        || file().lockedByAnother(JobLock.Kind.GENERATIONS.range()).isPresent();
  }

  void release() {
    gate.setRecorderElsewhere(null);
    if (file != null) {
      file.close();
    }
    file = null;
    held = false;
  }
}
