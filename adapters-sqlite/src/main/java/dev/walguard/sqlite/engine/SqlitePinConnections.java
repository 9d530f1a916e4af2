package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.PinConnections;
import java.io.IOException;
import java.nio.file.Path;
import org.sqlite.SQLiteConnection;

/** Read-only connections. */
public final class SqlitePinConnections implements PinConnections {
  private final Connections connections;

  public SqlitePinConnections(Connections connections) {
    this.connections = connections;
  }

  @Override
  public PinConnection open(Path database) throws IOException {
    SQLiteConnection connection = Sql.callTranslated(() -> connections.joined(database));
    return () -> Sql.runTranslated(connection::close);
  }
}
