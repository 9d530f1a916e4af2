package dev.walguard.adapters;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.contracts.Contract;
import dev.walguard.contracts.Ground;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.sqlite.engine.JdbcConnectionProbe;
import dev.walguard.sqlite.engine.Sql;
import dev.walguard.sqlite.io.PortableFiles;
import dev.walguard.sqlite.session.SqlSessionRows;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.sqlite.SQLiteConnection;

/** The contracts' ground on real files, processes and SQLite. */
abstract class RealGround implements Contract, Ground {
  @RegisterExtension final Rig rig = new Rig();
  private List<Object> adapters;

  /** Over those of the system that the tests run on. */
  abstract List<com.google.inject.Module> modules();

  @BeforeEach
  void wire() {
    adapters =
        partsOf(new Bootstrap(rig.root.resolve("home"), modules(), List.of(), List.of()).ports())
            .toList();
  }

  private static Stream<Object> partsOf(Object ports) {
    return Stream.of(ports.getClass().getRecordComponents())
        .flatMap(
            component -> {
              Object part =
                  org.junit.platform.commons.support.ReflectionSupport.invokeMethod(
                      component.getAccessor(), ports);
              return component.getType().isRecord() ? partsOf(part) : Stream.of(part);
            });
  }

  @Override
  public Ground ground() {
    return this;
  }

  @Override
  public Path folder() {
    return rig.folder;
  }

  @Override
  public <T> T port(Class<T> port) {
    return adapters.stream().filter(port::isInstance).map(port::cast).findFirst().orElseThrow();
  }

  @Override
  public boolean seesHolders() {
    return !OS.WINDOWS.isCurrentOs() && !(port(OpenFiles.class) instanceof PortableFiles);
  }

  @Override
  public void write(Path file, byte[] bytes) throws IOException {
    Files.write(file, bytes);
  }

  @Override
  public byte[] read(Path file) throws IOException {
    return Files.readAllBytes(file);
  }

  @Override
  public boolean exists(Path path) {
    return Files.exists(path);
  }

  @Override
  public void symlink(Path name, Path target) throws IOException {
    Files.createSymbolicLink(name, target);
  }

  @Override
  public String eventLog() throws IOException {
    return Files.readString(rig.root.resolve("home/events.jsonl"));
  }

  @Override
  public long holdElsewhere(Path file) throws IOException {
    SqlClientProcess holder =
        rig.start(
            Children.command(
                "sh",
                "-c",
                "exec 3<\"$0\"; while read -r line; do echo ok; done",
                file.toString()));
    holder.must("hold");
    return holder.pid();
  }

  @Override
  public <T> T inStore(Path store, SessionFiles.Work<T> work) throws IOException {
    try (Connection connection = Rig.plain(store)) {
      return work.run(new SqlSessionRows(Sql.through(connection)));
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  @Override
  public Client connect(Path database) throws IOException {
    SQLiteConnection connection = (SQLiteConnection) Sql.callTranslated(() -> Rig.plain(database));
    Sql sql = new Sql(connection);
    return new Client() {
      @Override
      public void run(String script) throws IOException {
        Sql.runTranslated(() -> sql.run(script));
      }

      @Override
      public List<String> rows(String table) throws IOException {
        return Sql.callTranslated(
            () ->
                sql.list(
                    "SELECT * FROM " + table + " NOT INDEXED",
                    row -> {
                      StringJoiner values = new StringJoiner("|");
                      for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                        values.add(row.getString(column));
                      }
                      return values.toString();
                    }));
      }

      @Override
      public void checkpoint() throws IOException {
        run("PRAGMA wal_checkpoint");
      }

      @Override
      public ConnectionProbe own() {
        return new JdbcConnectionProbe(connection, "main");
      }

      @Override
      public void close() throws IOException {
        Sql.runTranslated(connection::close);
      }
    };
  }
}
