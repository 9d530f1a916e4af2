package dev.walguard.internal.jdbc;

import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.internal.wiring.ProcessState;
import dev.walguard.sqlite.engine.JdbcConnectionProbe;
import dev.walguard.sqlite.engine.Sql;
import dev.walguard.sqlite.engine.SqliteName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.sqlite.SQLiteConnection;

/** A connection's seats: one for each file that it has open, attached ones included. */
final class AttachedGuards {
  /** A seat, and the connection's view of that file. */
  record GuardedSchema(
      String schema, ConnectionGuard connectionGuard, JdbcConnectionProbe session) {}

  private final Bootstrap bootstrap;
  private final SQLiteConnection connection;
  private final OpenMode openMode;
  private final Set<Path> immutable = new HashSet<>();
  private volatile List<GuardedSchema> places = List.of();

  AttachedGuards(Bootstrap bootstrap, SQLiteConnection connection, OpenMode openMode) {
    this.bootstrap = bootstrap;
    this.connection = connection;
    this.openMode = openMode;
  }

  List<GuardedSchema> all() {
    return places;
  }

  /** Takes over a seat whose file SQLite has just opened. */
  void take(String schema, ConnectionGuard connectionGuard) throws Refusal, SQLException {
    GuardedSchema place =
        new GuardedSchema(schema, connectionGuard, new JdbcConnectionProbe(connection, schema));
    // Closing takes all their guards' monitors, so every connection takes them in one order.
    places =
        Stream.concat(places.stream(), Stream.of(place))
            .sorted(Comparator.comparing(p -> p.connectionGuard.files().main()))
            .toList();
    boolean mayBeExclusive = openMode.needsSoleUse() || !schema.equals("main");
    connectionGuard.opened(place.session, mayBeExclusive && place.session.inExclusiveMode());
    MountLog.warnOnce(
        bootstrap.ports().mounts(), connectionGuard.files(), connectionGuard.holdsWal());
    if (bootstrap.ports().files().needsFullSync()) {
      place.session.syncInFull();
    }
  }

  /** Refuses an ATTACH for the reasons that would refuse an open. */
  void beforeAttach(String name) throws Refusal, SQLException {
    SqliteName parsed = SqliteName.parse(name);
    Optional<Path> file = JdbcUrl.path(parsed.file());
    if (file.isEmpty()) {
      return;
    }
    Path real = SqlErrors.translating(file.get(), () -> bootstrap.files(file.get()).main());
    if (parsed.immutable()) {
      immutable.add(real);
    } else {
      immutable.remove(real);
      ProcessState.GUARD_REGISTRY.beforeAttach(
          bootstrap.ports(),
          real,
          openMode.writable() && Files.isWritable(real),
          bootstrap.listener());
    }
  }

  /** Brings the seats into line with the files that SQLite says are open. */
  void follow() throws Refusal, SQLException {
    Map<String, String> files = new LinkedHashMap<>();
    new Sql(connection)
        .collect(
            "PRAGMA database_list",
            row -> Map.entry(row.getString("name"), row.getString("file")),
            entry -> files.put(entry.getKey(), entry.getValue()));
    for (GuardedSchema place : places) {
      if (!files.containsKey(place.schema)) {
        leave(place, () -> {});
      }
    }
    for (Map.Entry<String, String> entry : files.entrySet()) {
      Path file = Path.of(entry.getValue());
      if (Files.isRegularFile(file)
          && !immutable.contains(file)
          && places.stream()
              .noneMatch(
                  p ->
                      p.schema.equals(entry.getKey())
                          || p.connectionGuard.files().main().equals(file))) {
        join(entry.getKey(), file);
      }
    }
  }

  /** Detaching closes a file, and so needs the same care as closing the connection. */
  void detach(Optional<String> schema, ConnectionGuard.Closing<SQLException> statement)
      throws Refusal, SQLException {
    Optional<GuardedSchema> place =
        places.stream()
            .filter(p -> schema.filter(p.schema::equalsIgnoreCase).isPresent())
            .findFirst();
    if (place.isPresent()) {
      leave(place.get(), statement);
    } else {
      statement.close();
    }
    follow();
  }

  void close(ConnectionGuard.Closing<SQLException> sqlite) throws SQLException {
    for (GuardedSchema place : places) {
      place.connectionGuard.beforeClose(place.session);
    }
    closeFrom(places, sqlite);
  }

  private void closeFrom(List<GuardedSchema> rest, ConnectionGuard.Closing<SQLException> sqlite)
      throws SQLException {
    if (rest.isEmpty()) {
      sqlite.close();
    } else {
      SqlErrors.translating(
          () -> leave(rest.get(0), () -> closeFrom(rest.subList(1, rest.size()), sqlite)));
    }
  }

  private void join(String schema, Path file) throws Refusal, SQLException {
    try {
      Optional<ConnectionGuard> connectionGuard =
          bootstrap.guardConnection(
              SqlErrors.translating(file, () -> bootstrap.files(file)),
              new OpenMode(
                  openMode.writable() && Files.isWritable(file),
                  true,
                  false,
                  openMode.heals(),
                  openMode.savesDeleted()));
      if (connectionGuard.isPresent()) {
        take(schema, connectionGuard.get());
      }
    } catch (Refusal refusal) {
      if (!schema.equals("main")) {
        detach(Optional.of(schema), () -> new Sql(connection).run("DETACH " + Sql.name(schema)));
      }
      throw refusal;
    }
  }

  private void leave(GuardedSchema place, ConnectionGuard.Closing<SQLException> closing)
      throws Refusal, SQLException {
    synchronized (connection.getDatabase()) {
      place.connectionGuard.close(closing);
    }
    places = places.stream().filter(other -> !other.equals(place)).toList();
  }
}
