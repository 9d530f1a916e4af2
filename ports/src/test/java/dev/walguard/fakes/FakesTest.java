package dev.walguard.fakes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.contracts.EveryContract;
import dev.walguard.contracts.Ground;
import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fakes keep the same contracts as the adapters. */
class FakesTest implements EveryContract, Ground {
  private final Machine machine = new Machine();
  private final Disk disk = machine.disk;
  private final Program program = machine.start("test");
  private final Path folder;

  FakesTest() throws IOException {
    disk.folder(FakeScratchSpace.TEMPORARY);
    folder = disk.folder(Path.of("/data"));
  }

  @Override
  public Ground ground() {
    return this;
  }

  @Override
  public Path folder() {
    return folder;
  }

  @Override
  public <T> T port(Class<T> port) {
    return program.port(port);
  }

  @Override
  public boolean seesHolders() {
    return true;
  }

  @Override
  public void write(Path file, byte[] bytes) throws IOException {
    disk.write(file, bytes);
  }

  @Override
  public byte[] read(Path file) throws IOException {
    return disk.read(file);
  }

  @Override
  public boolean exists(Path path) {
    return disk.exists(path);
  }

  @Override
  public void symlink(Path name, Path target) {
    disk.symlink(name, target);
  }

  @Override
  public String eventLog() {
    return machine.log.toString();
  }

  @Override
  public long holdElsewhere(Path file) throws IOException {
    Program other = machine.start("other");
    other.open(file, false);
    return other.pid;
  }

  @Override
  public <T> T inStore(Path store, SessionFiles.Work<T> work) throws IOException {
    FakeRows rows = new FakeRows();
    T result = work.run(rows);
    rows.saveAs(disk, store);
    return result;
  }

  @Override
  public Client connect(Path database) throws IOException {
    Engine engine = program.connect(database);
    return new Client() {
      @Override
      public void run(String script) throws IOException {
        engine.run(script);
      }

      @Override
      public List<String> rows(String table) throws IOException {
        return engine.rows(table);
      }

      @Override
      public void checkpoint() throws IOException {
        engine.checkpoint();
      }

      @Override
      public ConnectionProbe own() {
        return engine;
      }

      @Override
      public void close() throws IOException {
        engine.close();
      }
    };
  }

  @Test
  void aDescriptorThatIsUsedAfterItsCloseOrByADeadProgramIsCaught() throws IOException {
    OpenFile closed = port(OpenFiles.class).open(file("a", "abc"), false);
    closed.close();
    assertThatThrownBy(closed::size).isInstanceOf(AssertionError.class);
    program.kill();
    assertThatThrownBy(() -> port(PathChanges.class).remove(folder.resolve("a")))
        .isInstanceOf(Program.Killed.class);
    assertThat(exists(folder.resolve("a"))).isTrue();
  }

  @Test
  void theMiniatureSqliteLosesRowsInASplitAsTheRealOneDoes() throws IOException {
    Engine first = program.connect(database(db().main(), WAL + NOTES));
    first.run(notes(1, 1));
    disk.delete(db().wal());
    disk.delete(db().shm());
    try (Engine second = machine.start("second").connect(db().main())) {
      second.run(notes(2, 2));
    }
    first.close();
    assertThat(rows(db().main(), "notes")).containsExactly("1|" + body(1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 5, 16, 17, 18, 21, 65, 70})
  void treesOfAnySizeHaveNoEmptyPageAndReadBack(int count) throws IOException {
    Sheets sheets = Tables.of(NOTES + notes(1, count)).sheets();
    assertThat(IntStream.rangeClosed(1, sheets.count()))
        .allMatch(page -> !sheets.tree(page).entries().isEmpty());
    assertThat(Tables.read(sheets.bytes()).complaints()).isEmpty();
    assertThat(Tables.read(sheets.bytes()).rows("notes")).hasSize(count);
  }
}
