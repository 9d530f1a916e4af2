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
 * Lets writers that come together share a sync of the WAL. Each still has a transaction of its own,
 * so no failure of one, not even an {@code OR ROLLBACK}, can touch another's work. Only the sync is
 * taken out of the commit, and the next writer goes on while it runs.
 */
final class SharedSyncs implements GroupCommit {
  private static final long SYNCHRONOUS_NORMAL = 1;

  /** One sync, and the commits that wait for it. */
  private static final class Group {
    final CountDownLatch finished = new CountDownLatch(1);
    boolean hasLeader;
    volatile boolean synced;
  }

  /** The first to join a group does its sync. */
  private record Member(Group group, ConnectionGuard connectionGuard, boolean isLeader) {}

  private final Pool pool;
  private final Path database;
  private final AtomicInteger writers = new AtomicInteger();

  /** These three belong to whoever has the writer's turn. */
  private @Nullable GuardedConnection connection;

  private long configuredSynchronous;
  private boolean syncDeferred;

  private final Object syncLock = new Object();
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

  /** Returns the seat whose WAL has to be synced afterwards. A lone writer syncs in its commit. */
  private Optional<ConnectionGuard> configureSync(GuardedConnection writer) throws SQLException {
    IOException failed = syncFailure;
    if (failed != null) {
      // A second sync can succeed without the pages that the first one lost.
      throw new WalGuardException(
          Cause.IO,
          "The WAL of %s could not be synced (%s), so nothing more is written. Close the database, and run: %s"
              .formatted(
                  database, MessageText.reason(failed), MessageText.command("doctor", database)),
          failed);
    }
    Sql sql = new Sql(writer);
    if (!writer.equals(connection)) {
      connection = writer;
      configuredSynchronous = 0;
      syncDeferred = false;
    }
    // A connection that closes after its turn may take the WAL with it.
    Optional<ConnectionGuard> main =
        writers.get() > 1 && pool.keepsConnectionsOpen()
            ? writer.mainSeat().filter(ConnectionGuard::holdsWal)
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

  private synchronized Member joinGroup(ConnectionGuard connectionGuard) {
    boolean first = !openGroup.hasLeader;
    openGroup.hasLeader = true;
    return new Member(openGroup, connectionGuard, first);
  }

  /** The commit is made, so an interrupt cannot take it back, and does not end the wait. */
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

  /** The group gathers for as long as the sync before it runs. */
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
