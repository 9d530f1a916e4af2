package dev.walguard.domain.session;

import dev.walguard.domain.Ports;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads a session store without creating or changing any file beside it.
 *
 * <p>An ordinary read-only connection would leave a {@code -wal} and a {@code -shm} beside a store
 * that no process has open. Such a store is therefore read without them, or from a temporary copy.
 */
public final class ReadOnlyStoreDatabase implements StoreDatabase {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;

  public ReadOnlyStoreDatabase(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
  }

  @Override
  public <T> T write(SessionFiles.Work<T> work) throws IOException {
    throw new Refused(
        new Refusal(Cause.READ_ONLY, db.main() + " was opened read-only, so nothing was written."));
  }

  @Override
  public <T> T read(boolean repeatable, SessionFiles.Work<T> work) throws IOException {
    try {
      if (ports.lookup().stat(db.main()).isEmpty()) {
        throw GuardErrors.noSuchFile(db.main());
      }
      new OpenPreconditions(ports, descriptorCache).checkReading(db);
      LiveDatabaseReader reading = new LiveDatabaseReader(ports, descriptorCache, db);
      Optional<T> result =
          reading.read(
              Progress.NONE,
              false,
              (main, live) -> {
                Optional<IntegrityChecker.Reading> how = reading.inPlace(live);
                return how.isPresent() && (live || repeatable)
                    ? Optional.of(ports.sessions().files().read(db.main(), how.get(), work))
                    : Optional.<T>empty();
              });
      return result.isPresent() ? result.get() : readFromCopy(reading, work);
    } catch (Refusal refusal) {
      throw new Refused(refusal);
    }
  }

  @Override
  public Cause causeOf(IOException failure) {
    return failure instanceof Refused refused
        ? refused.refusal().kind()
        : Classifier.ofSystemFailure(failure);
  }

  private <T> T readFromCopy(LiveDatabaseReader reading, SessionFiles.Work<T> work)
      throws Refusal, IOException {
    try (ScratchSpace.Scratch scratch =
        ports.tools().scratchSpace().in(ports.tools().scratchSpace().temporaryFolder())) {
      return ports
          .sessions()
          .files()
          .read(
              reading.take(new Workspace(ports.tools(), scratch, Progress.NONE), true),
              IntegrityChecker.Reading.COPY,
              work);
    }
  }
}
