package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.PinConnections;
import java.io.IOException;
import java.nio.file.Path;
import org.sqlite.SQLiteConnection;

/** Blocks the checkpoint at close by keeping a read-only SQLite connection open. */
public final class SqlitePinConnections implements PinConnections {
  private final Connections connections;

  public SqlitePinConnections(Connections connections) {
    this.connections = connections;
  }

  @Override
  public PinConnection open(Path database) throws IOException {
    SQLiteConnection connection = Sql.callTranslated(() -> connections.openWithWal(database));
    return () -> Sql.runTranslated(connection::close);
  }
}
