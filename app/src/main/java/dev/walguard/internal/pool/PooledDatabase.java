package dev.walguard.internal.pool;

import dev.walguard.GuardedDatabase;
import dev.walguard.OpenOptions;
import dev.walguard.WalGuardException;
import dev.walguard.Work;
import dev.walguard.domain.Events;
import dev.walguard.domain.generation.Intent;
import dev.walguard.domain.generation.JournalPolicy;
import dev.walguard.internal.Refused;
import dev.walguard.internal.ThisProcess;
import dev.walguard.internal.Wiring;
import dev.walguard.internal.jdbc.Address;
import dev.walguard.internal.jdbc.GuardedConnection;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.sqlite.engine.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** One writer and a few readers. */
public final class PooledDatabase implements GuardedDatabase {
  private final Wiring wiring;
  private final Path path;
  private final Address address;
  private final OpenOptions options;
  private final Pool writer;
  private final Pool readers;
  private final Map<Consumer<Event>, Runnable> listeners = new ConcurrentHashMap<>();

  private PooledDatabase(
      Wiring wiring, Path path, Address address, OpenOptions options, boolean keep) {
    this.wiring = wiring;
    this.path = path;
    this.address = address;
    this.options = options;
    this.writer = new Pool(() -> wiring.connect(address), 1, keep);
    this.readers = new Pool(this::openReader, options.readers(), keep);
  }

  public static GuardedDatabase open(Wiring wiring, Path database, OpenOptions options)
      throws SQLException {
    Path path = Refused.unless(database, () -> wiring.files(database).main());
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(options.readOnly());
    config.setBusyTimeout((int) Math.min(options.deadline().toMillis(), Integer.MAX_VALUE));
    Properties properties = config.toProperties();
    properties.putAll(options.properties());
    PooledDatabase opened =
        new PooledDatabase(wiring, path, Address.of(path, properties), options, true);
    if (options.readOnly()) {
      opened.readers.add(opened.openReader());
    } else {
      opened.setUp();
    }
    return opened;
  }

  /** The database behind a JDBC connection. It keeps no connections, so it needs no closing. */
  public static GuardedDatabase behind(Wiring wiring, Path path, Address address) {
    return new PooledDatabase(
        wiring,
        path,
        address,
        OpenOptions.builder().readOnly(!address.intent().writable()).build(),
        false);
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public <T extends @Nullable Object> T write(Work<T> work) throws SQLException {
    if (options.readOnly()) {
      throw new WalGuardException(
          Cause.READ_ONLY, path + " was opened read-only, so nothing was written.", null);
    }
    Deadline deadline = deadline();
    return writer.use(
        deadline,
        (connection, nested) ->
            nested
                ? Transactions.savepoint(connection, work)
                : Transactions.write(connection, deadline, work));
  }

  @Override
  public <T extends @Nullable Object> T read(Work<T> work) throws SQLException {
    // Inside a write, a read sees that write's changes, and does not wait for its lock.
    Pool pool = writer.usedByThisThread() ? writer : readers;
    return pool.use(
        deadline(),
        (connection, nested) ->
            nested ? connection.lend(work) : Transactions.read(connection, work));
  }

  @Override
  public DatabaseState state() {
    return ThisProcess.GUARDS.state(path);
  }

  @Override
  public void addListener(Consumer<Event> listener) {
    listeners.computeIfAbsent(
        listener, unused -> ThisProcess.listen(path, event -> Events.tell(listener, event)));
  }

  @Override
  public void removeListener(Consumer<Event> listener) {
    Optional.ofNullable(listeners.remove(listener)).ifPresent(Runnable::run);
  }

  @Override
  public void close() throws SQLException {
    if (writer.usedByThisThread() || readers.usedByThisThread()) {
      throw new SQLException("A database cannot be closed from inside its own read or write.");
    }
    readers.close();
    writer.close();
    List.copyOf(listeners.keySet()).forEach(this::removeListener);
  }

  private void setUp() throws SQLException {
    Path folder = new DatabaseFiles(path).folder();
    if (!Files.isDirectory(folder)) {
      Refused.unless(
          path,
          () -> {
            ThisProcess.GUARDS.check(wiring.ports(), path, Intent.WRITE);
            return Files.createDirectories(folder);
          });
    }
    boolean isNew = path.toFile().length() == 0;
    GuardedConnection connection = wiring.connect(address);
    try {
      if (JournalPolicy.switchToWal(
          options.journalMode(),
          isNew,
          wiring.ports().mounts().of(path),
          connection.libversion())) {
        deadline().retry(connection, "PRAGMA journal_mode = WAL");
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
    writer.add(connection);
  }

  private GuardedConnection openReader() throws SQLException {
    GuardedConnection connection = wiring.connect(address.forReading());
    new Sql(connection).run("PRAGMA query_only = ON");
    return connection;
  }

  private Deadline deadline() {
    return new Deadline(path, options.deadline());
  }
}
