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
  public Anchor open(Path database) throws IOException {
    SQLiteConnection connection = Sql.callTranslated(() -> connections.joined(database));
    return () -> Sql.runTranslated(connection::close);
  }
}
