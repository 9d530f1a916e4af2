package dev.walguard.internal.pool;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.WalGuardException;
import dev.walguard.Work;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.model.Cause;
import dev.walguard.sqlite.engine.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Group commit in which concurrent writers share one sync of the WAL.
 *
 * <p>Each writer has its own transaction, so one writer's failure, even with {@code OR ROLLBACK},
 * cannot affect another's work. The transaction commits with {@code synchronous=NORMAL}, which
 * skips the sync. The writer then releases the connection and waits for a shared sync, while the
 * next writer proceeds.
 */
final class SharedSyncs implements GroupCommit {
  private static final long SYNCHRONOUS_NORMAL = 1;

  /** One sync, and the commits that wait for it. */
  private static final class Group {
    final CountDownLatch finished = new CountDownLatch(1);
    boolean hasLeader;
    volatile boolean synced;
  }

  /**
   * A commit that waits for a group's sync. The first member of a group leads it, and runs the
   * sync.
   */
  private record Member(Group group, ConnectionGuard connectionGuard, boolean isLeader) {}

  private final Pool pool;
  private final Path database;
  private final AtomicInteger writers = new AtomicInteger();

  /** This field and the next two are used only by the thread that holds the writer connection. */
  private @Nullable GuardedConnection connection;

  private long configuredSynchronous;
  private boolean syncDeferred;

  private final Object syncLock = new Object();

  /** The group that new commits join. Guarded by this object's monitor. */
  private Group openGroup = new Group();

  private volatile @Nullable IOException syncFailure;

  SharedSyncs(Pool pool, Path database) {
    this.pool = pool;
    this.database = database;
  }

  @Override
  public <T extends @Nullable Object> T write(Deadline deadline, Work<T> work) throws SQLException {
    writers.incrementAndGet();
    try {

      List<Member> joined = new ArrayList<>(1);
      T result =
          pool.use(
              deadline,
              (writer, nested) -> {
                Optional<ConnectionGuard> deferred = configureSync(writer);
                T committed = Transactions.write(writer, deadline, work);
                deferred.map(this::joinGroup).ifPresent(joined::add);
                return committed;
              });

      if (!joined.isEmpty()) {
        awaitSync(joined.get(0));
      }
      return result;
    } finally {
      writers.decrementAndGet();
    }
  }

  @Override
  public void restoreSettings(GuardedConnection writer) throws SQLException {
    requireNoFailedSync();
    if (syncDeferred && writer.equals(connection)) {
      new Sql(writer).run("PRAGMA main.synchronous = " + configuredSynchronous);
      syncDeferred = false;
    }
  }

  /**
   * Sets {@code synchronous} for the next commit. If the sync is deferred, this returns the guard
   * whose WAL has to be synced afterwards. A writer that is alone syncs during its commit as usual.
   */
  private Optional<ConnectionGuard> configureSync(GuardedConnection writer) throws SQLException {
    requireNoFailedSync();
    Sql sql = new Sql(writer);
    if (!writer.equals(connection)) {
      connection = writer;
      configuredSynchronous = 0;
      syncDeferred = false;
    }
    // If the pool closes the connection after each use, SQLite may delete the WAL before a deferred
    // sync can run.
    Optional<ConnectionGuard> main =
        writers.get() > 1 && pool.keepsConnectionsOpen()
            ? writer.mainGuard().filter(ConnectionGuard::holdsWal)
            : Optional.empty();
    if (main.isPresent() && !syncDeferred) {
      configuredSynchronous = sql.number("PRAGMA main.synchronous");
    }
    boolean defer = main.isPresent() && configuredSynchronous > SYNCHRONOUS_NORMAL;
    if (defer != syncDeferred) {
      sql.run("PRAGMA main.synchronous = " + (defer ? SYNCHRONOUS_NORMAL : configuredSynchronous));
      syncDeferred = defer;
    }
    return defer ? main : Optional.empty();
  }

  private void requireNoFailedSync() throws SQLException {
    IOException failed = syncFailure;
    if (failed != null) {
      // After a failed sync, the system may have dropped the unwritten pages. A later sync could
      // then succeed although they never reached the disk.
      throw new WalGuardException(
          Cause.IO,
          "The WAL of %s could not be synced (%s), so nothing more is written. Close the database, and run: %s"
              .formatted(
                  database, MessageText.reason(failed), MessageText.command("doctor", database)),
          failed);
    }
  }

  private synchronized Member joinGroup(ConnectionGuard connectionGuard) {
    boolean first = !openGroup.hasLeader;
    openGroup.hasLeader = true;
    return new Member(openGroup, connectionGuard, first);
  }

  /**
   * Waits for the group's sync. The commit has already happened and cannot be undone, so an
   * interrupt does not end the wait.
   */
  private void awaitSync(Member member) throws SQLException {
    if (member.isLeader) {
      sync(member.group, member.connectionGuard);
    }
    Uninterruptibles.awaitUninterruptibly(member.group.finished);
    if (!member.group.synced) {
      throw new SQLException(
          "[io] The write is committed, but the WAL of %s could not be synced, so a power cut may undo it. Do not repeat it. Close the database, and run: %s"
              .formatted(database, MessageText.command("doctor", database)),
          WalGuardException.IN_DOUBT,
          syncFailure);
    }
  }

  /**
   * Syncs the WAL for a group. The group accepts new members until the previous group's sync has
   * finished.
   */
  private void sync(Group group, ConnectionGuard connectionGuard) {
    synchronized (syncLock) {
      synchronized (this) {
        openGroup = new Group();
      }
      try {
        if (syncFailure == null) {
          connectionGuard.syncWal();
          group.synced = true;
        }
      } catch (IOException e) {
        syncFailure = e;
      } finally {
        group.finished.countDown();
      }
    }
  }
}
