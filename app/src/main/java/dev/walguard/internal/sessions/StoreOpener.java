package dev.walguard.internal.sessions;

import dev.walguard.OpenOptions;
import dev.walguard.domain.session.ReadOnlyStoreDatabase;
import dev.walguard.domain.session.Store;
import dev.walguard.domain.session.StoreDatabase;
import dev.walguard.domain.session.StoreFile;
import dev.walguard.internal.JobRequests;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.sessions.SessionStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/** Opens the {@link SessionStore} objects of the API. */
public final class StoreOpener {
  private final StoreFile storeFile;
  private final Store.Factory storeFactory;
  private final ReadOnlyStoreDatabase.Factory readOnlyStoreDatabaseFactory;
  private final LazyDatabase.Factory lazyDatabaseFactory;
  private final GuardedStore.Factory guardedStoreFactory;
  private final JobRequests jobRequests;

  public StoreOpener(
      StoreFile storeFile,
      Store.Factory storeFactory,
      ReadOnlyStoreDatabase.Factory readOnlyStoreDatabaseFactory,
      LazyDatabase.Factory lazyDatabaseFactory,
      GuardedStore.Factory guardedStoreFactory,
      JobRequests jobRequests) {
    this.storeFile = storeFile;
    this.storeFactory = storeFactory;
    this.readOnlyStoreDatabaseFactory = readOnlyStoreDatabaseFactory;
    this.lazyDatabaseFactory = lazyDatabaseFactory;
    this.guardedStoreFactory = guardedStoreFactory;
    this.jobRequests = jobRequests;
  }

  public SessionStore open(Path path, OpenOptions options) throws SQLException {
    DatabaseFiles db = SqlErrors.translating(path, () -> jobRequests.files(path));
    Optional<LazyDatabase> writable =
        options.readOnly()
            ? Optional.empty()
            : Optional.of(
                lazyDatabaseFactory.create(
                    db.main(),
                    OpenOptions.builder()
                        .from(options)
                        .repairAtOpen(options.repairAtOpen() && storeFile.hasStoreApplicationId(db))
                        .build()));
    StoreDatabase database =
        writable.isPresent() ? writable.get() : readOnlyStoreDatabaseFactory.create(db);
    GuardedStore opened =
        guardedStoreFactory.create(
            db, writable, storeFactory.create(db, database, why -> announceDetachedIndex(db, why)));
    opened.start();
    return opened;
  }

  private void announceDetachedIndex(DatabaseFiles db, String why) {
    jobRequests
        .eventsOf(db.main())
        .announce(
            Event.Type.SEARCH_DETACHED,
            Optional.of(Cause.FTS_INDEX),
            "The search index of "
                + db.main()
                + " is damaged, and was detached. Messages are still stored, and searches scan them until it is rebuilt. "
                + why,
            Optional.empty());
  }
}
