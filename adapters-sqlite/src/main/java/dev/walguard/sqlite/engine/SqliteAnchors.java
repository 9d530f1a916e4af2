package dev.walguard.sqlite.engine;

import dev.walguard.ports.Anchors;
import java.io.IOException;
import java.nio.file.Path;
import org.sqlite.SQLiteConnection;

/** Read-only connections. */
public final class SqliteAnchors implements Anchors {
  private final Connections connections;

  public SqliteAnchors(Connections connections) {
    this.connections = connections;
  }

  @Override
  public Anchor drop(Path database) throws IOException {
    SQLiteConnection connection = Sql.ask(() -> connections.joined(database));
    return () -> Sql.tell(connection::close);
  }
}
