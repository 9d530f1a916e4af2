package dev.walguard.domain.session;

import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Cause;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads a session store without creating or changing any file beside it.
 *
 * <p>An ordinary read-only connection would leave a {@code -wal} and a {@code -shm} beside a store
 * that no process has open. Such a store is therefore read without them, or from a temporary copy.
 */
public final class ReadOnlyStoreDatabase implements StoreDatabase {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    ReadOnlyStoreDatabase create(DatabaseFiles db);
  }

  private final OpenPreconditions openPreconditions;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final WorkspaceOpener workspaceOpener;
  private final FileLookup lookup;
  private final SessionFiles sessionFiles;
  private final DatabaseFiles db;

  public ReadOnlyStoreDatabase(
      OpenPreconditions openPreconditions,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      WorkspaceOpener workspaceOpener,
      FileLookup lookup,
      SessionFiles sessionFiles,
      DatabaseFiles db) {
    this.openPreconditions = openPreconditions;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.workspaceOpener = workspaceOpener;
    this.lookup = lookup;
    this.sessionFiles = sessionFiles;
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
      if (lookup.stat(db.main()).isEmpty()) {
        throw GuardErrors.noSuchFile(db.main());
      }
      openPreconditions.checkReading(db);
      LiveDatabaseReader reading = liveDatabaseReaderFactory.create(db);
      Optional<T> result =
          reading.read(
              Progress.NONE,
              /* raw= */ false,
              (main, live) -> {
                Optional<IntegrityChecker.Reading> how = reading.inPlace(live);
                return how.isPresent() && (live || repeatable)
                    ? Optional.of(sessionFiles.read(db.main(), how.get(), work))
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
    try (Workspace workspace =
        workspaceOpener.open(workspaceOpener.temporaryFolder(), Progress.NONE)) {
      return sessionFiles.read(
          reading.take(workspace, /* withSidecars= */ true), IntegrityChecker.Reading.COPY, work);
    }
  }
}
