package dev.walguard.sqlite.engine;

import dev.walguard.ports.Inspector;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.sqlite.SQLiteConnection;

/** Runs the integrity check on a read-only connection. */
public final class SqliteInspector implements Inspector {
  private final Connections connections;

  public SqliteInspector(Connections connections) {
    this.connections = connections;
  }

  @Override
  public Inspection inspect(Path database, Reading reading) {
    try (SQLiteConnection connection = connections.reading(database, reading)) {
      IntegrityCheck check = IntegrityCheck.run(new Sql(connection), "main");
      return new Inspection(check.complaints(), check.fullText(), check.unchecked());
    } catch (SQLException e) {
      List<String> why = List.of("the file: " + Failures.text(e));
      return Failures.isDamage(e)
          ? new Inspection(why, List.of(), List.of())
          : new Inspection(List.of(), List.of(), why);
    }
  }
}
