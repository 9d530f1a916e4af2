package dev.walguard.internal.jdbc;

import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.error.SqlErrors;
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

/**
 * Keeps one connection's guards: a {@link ConnectionGuard} for its main database file, and one for
 * each attached file.
 */
final class AttachedGuards {
  /**
   * One database file of the connection: its schema name, its guard, and a probe that queries it
   * through the connection.
   */
  record GuardedSchema(String schema, ConnectionGuard connectionGuard, JdbcConnectionProbe probe) {}

  private final FileGuards fileGuards;
  private final SQLiteConnection connection;
  private final OpenMode openMode;
  private final Set<String> immutableSchemas = new HashSet<>();
  private volatile List<GuardedSchema> guardedSchemas = List.of();

  AttachedGuards(FileGuards fileGuards, SQLiteConnection connection, OpenMode openMode) {
    this.fileGuards = fileGuards;
    this.connection = connection;
    this.openMode = openMode;
  }

  List<GuardedSchema> all() {
    return guardedSchemas;
  }

  /** Adds the guard of a file that SQLite has just opened. */
  void add(String schema, ConnectionGuard connectionGuard) throws Refusal, SQLException {
    GuardedSchema guarded =
        new GuardedSchema(schema, connectionGuard, new JdbcConnectionProbe(connection, schema));
    // Closing locks the monitor of every file's guard. Sorting by path makes all connections lock
    // them in the same order, which prevents a deadlock.
    guardedSchemas =
        Stream.concat(guardedSchemas.stream(), Stream.of(guarded))
            .sorted(Comparator.comparing(p -> p.connectionGuard.files().main()))
            .toList();
    boolean mayBeExclusive = openMode.needsExclusiveAccess() || !schema.equals("main");
    connectionGuard.opened(guarded.probe, mayBeExclusive && guarded.probe.inExclusiveMode());
    fileGuards.afterOpen(connectionGuard, guarded.probe);
  }

  /** Refuses an ATTACH for the reasons that would refuse an open. */
  void beforeAttach(String name) throws Refusal, SQLException {
    SqliteName parsed = SqliteName.parse(name);
    Optional<Path> file = JdbcUrl.path(parsed.file());
    if (file.isPresent() && !parsed.immutable()) {
      Path real = fileGuards.files(file.get()).main();
      fileGuards.beforeAttach(real, !parsed.readOnly() && mayWrite(real));
    }
  }

  /**
   * Guards the file that an ATTACH has opened. If its name is unknown, because the statement
   * computed it, the file counts as writable.
   */
  void afterAttach(Optional<String> name) throws Refusal, SQLException {
    Map<String, String> files = openFiles();
    // SQLite lists the schemas in the order in which they were attached.
    String schema = List.copyOf(files.keySet()).get(files.size() - 1);
    Optional<SqliteName> parsed = name.map(SqliteName::parse);
    if (parsed.filter(SqliteName::immutable).isPresent()) {
      immutableSchemas.add(schema);
    } else {
      guardIfNeeded(
          schema,
          Path.of(files.getOrDefault(schema, "")),
          parsed.filter(SqliteName::readOnly).isPresent());
    }
  }

  /** Adds and removes guards to match the files that {@code PRAGMA database_list} reports. */
  void syncWithOpenFiles() throws Refusal, SQLException {
    Map<String, String> files = openFiles();
    immutableSchemas.retainAll(files.keySet());
    for (GuardedSchema guarded : guardedSchemas) {
      if (!files.containsKey(guarded.schema)) {
        release(guarded, () -> {});
      }
    }
    for (Map.Entry<String, String> entry : files.entrySet()) {
      if (!immutableSchemas.contains(entry.getKey())
          && guardedSchemas.stream().noneMatch(guarded -> guarded.schema.equals(entry.getKey()))) {
        guardIfNeeded(entry.getKey(), Path.of(entry.getValue()), /* readOnly= */ false);
      }
    }
  }

  private Map<String, String> openFiles() throws SQLException {
    Map<String, String> files = new LinkedHashMap<>();
    new Sql(connection)
        .collect(
            "PRAGMA database_list",
            row -> Map.entry(row.getString("name"), row.getString("file")),
            entry -> files.put(entry.getKey(), entry.getValue()));
    return files;
  }

  /**
   * A file that is attached twice has one guard, which is writable if either schema is. Only a
   * writable guard saves a lost WAL.
   */
  private void guardIfNeeded(String schema, Path file, boolean readOnly)
      throws Refusal, SQLException {
    if (!Files.isRegularFile(file)) {
      return;
    }
    boolean writable = !readOnly && mayWrite(file);
    Optional<GuardedSchema> existing =
        guardedSchemas.stream()
            .filter(guarded -> guarded.connectionGuard.files().main().equals(file))
            .findFirst();
    if (existing.isEmpty()) {
      guardFile(schema, file, writable);
    } else if (writable && !existing.get().connectionGuard.openMode().writable()) {
      guardFile(schema, file, /* writable= */ true);
      release(existing.get(), () -> {});
    }
  }

  /** Detaching closes a file, and so needs the same care as closing the connection. */
  void detach(Optional<String> schema, ConnectionGuard.SqliteCall<SQLException> statement)
      throws Refusal, SQLException {
    Optional<GuardedSchema> guarded =
        guardedSchemas.stream()
            .filter(p -> schema.filter(p.schema::equalsIgnoreCase).isPresent())
            .findFirst();
    if (guarded.isPresent()) {
      release(guarded.get(), statement);
    } else {
      statement.close();
    }
    syncWithOpenFiles();
  }

  void close(ConnectionGuard.SqliteCall<SQLException> sqlite) throws SQLException {
    for (GuardedSchema guarded : guardedSchemas) {
      guarded.connectionGuard.beforeClose(guarded.probe);
    }
    closeFrom(guardedSchemas, sqlite);
  }

  private void closeFrom(List<GuardedSchema> rest, ConnectionGuard.SqliteCall<SQLException> sqlite)
      throws SQLException {
    if (rest.isEmpty()) {
      sqlite.close();
    } else {
      SqlErrors.translating(
          () -> release(rest.get(0), () -> closeFrom(rest.subList(1, rest.size()), sqlite)));
    }
  }

  private void guardFile(String schema, Path file, boolean writable) throws Refusal, SQLException {
    try {
      Optional<ConnectionGuard> connectionGuard =
          fileGuards.register(
              fileGuards.files(file),
              new OpenMode(
                  writable,
                  /* journalOnDisk= */ true,
                  /* needsExclusiveAccess= */ false,
                  openMode.heals(),
                  openMode.savesDeleted()));
      if (connectionGuard.isPresent()) {
        add(schema, connectionGuard.get());
      }
    } catch (Refusal refusal) {
      if (!schema.equals("main")) {
        detach(Optional.of(schema), () -> new Sql(connection).run("DETACH " + Sql.name(schema)));
      }
      throw refusal;
    }
  }

  private boolean mayWrite(Path file) {
    return openMode.writable() && Files.isWritable(file);
  }

  private void release(GuardedSchema guarded, ConnectionGuard.SqliteCall<SQLException> closing)
      throws Refusal, SQLException {
    synchronized (connection.getDatabase()) {
      guarded.connectionGuard.close(closing);
    }
    guardedSchemas = guardedSchemas.stream().filter(other -> !other.equals(guarded)).toList();
  }
}
