package dev.walguard.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.contracts.DiskGround;
import dev.walguard.contracts.HistoryContracts;
import dev.walguard.contracts.SqliteContracts;
import dev.walguard.fakes.Machine;
import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.engine.JdbcConnectionProbe;
import dev.walguard.sqlite.engine.ParallelPageChecker;
import dev.walguard.sqlite.engine.Sql;
import dev.walguard.sqlite.engine.SqliteCheckpointer;
import dev.walguard.sqlite.engine.SqliteIntegrityChecker;
import dev.walguard.sqlite.engine.SqliteMerger;
import dev.walguard.sqlite.engine.SqliteRepairs;
import dev.walguard.sqlite.engine.SqliteRowComparer;
import dev.walguard.sqlite.engine.SqliteRowCounter;
import dev.walguard.sqlite.engine.SqliteSchemaReader;
import dev.walguard.sqlite.engine.SqliteSideTables;
import dev.walguard.sqlite.format.DiskPageFiles;
import dev.walguard.sqlite.format.FileHeaderReader;
import dev.walguard.sqlite.format.FileJournalReader;
import dev.walguard.sqlite.format.FileWalCommits;
import dev.walguard.sqlite.format.FileWalReader;
import dev.walguard.sqlite.format.RawPageLinks;
import dev.walguard.sqlite.history.SegmentFormat;
import dev.walguard.sqlite.io.DiskChanges;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.io.DiskTrees;
import dev.walguard.sqlite.session.DiskSessionFiles;
import dev.walguard.sqlite.session.SqlSessionRows;
import dev.walguard.sqlite.store.BackupRecordFiles;
import dev.walguard.sqlite.store.CaptureFolder;
import dev.walguard.sqlite.store.DamageFile;
import dev.walguard.sqlite.store.FolderCopyStore;
import dev.walguard.sqlite.store.HistoryDestinations;
import dev.walguard.sqlite.store.HistoryFiles;
import dev.walguard.sqlite.store.JournalDrafts;
import dev.walguard.sqlite.store.JsonLinesLog;
import dev.walguard.sqlite.store.LinkFolders;
import dev.walguard.sqlite.store.RepairFiles;
import dev.walguard.sqlite.store.SchemaMapFile;
import dev.walguard.sqlite.store.ScratchFolders;
import dev.walguard.sqlite.store.SpoolFolder;
import dev.walguard.sqlite.store.WatchFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteConnection;

/** Runs the contracts of this module's adapters on real files and real SQLite. */
class SqliteContractsTest extends DiskGround implements SqliteContracts, HistoryContracts {
  private Path root;
  private List<Object> adapters;

  @BeforeEach
  void createAdapters(@TempDir Path temporary) throws IOException {
    root = temporary.toRealPath();
    Files.createDirectory(folder());
    Connections connections = new Connections(connection -> {});
    adapters =
        List.of(
            new BackupRecordFiles(),
            new CaptureFolder(),
            new DamageFile(),
            new DiskChanges(),
            new DiskLookup(),
            new DiskPageFiles(),
            new DiskSessionFiles(connections),
            new FileHeaderReader(),
            new FileJournalReader(),
            new FileWalReader(),
            new FolderCopyStore(),
            new HistoryDestinations(),
            new HistoryFiles(),
            new SegmentFormat(),
            new FileWalCommits(),
            new RawPageLinks(),
            new SqliteCheckpointer(),
            new JournalDrafts(),
            new JsonLinesLog(root.resolve("home")),
            new LinkFolders(new DiskLookup()),
            new ParallelPageChecker(connections, new Machine().start("test").port(Workers.class)),
            new RepairFiles(),
            new SchemaMapFile(),
            new ScratchFolders(),
            new SpoolFolder(),
            new SqliteIntegrityChecker(connections),
            new SqliteMerger(connections),
            new SqliteRowComparer(connections),
            new SqliteSideTables(connections),
            new DiskTrees(),
            new WatchFile(),
            new SqliteRepairs(connections),
            new SqliteRowCounter(connections),
            new SqliteSchemaReader(connections));
  }

  /** This can be checked only on a system that has {@code /proc}. */
  @AfterEach
  void noDescriptorIsLeftOpen() throws IOException {
    if (!OS.LINUX.isCurrentOs()) {
      return;
    }
    List<Path> open = new ArrayList<>();
    for (File fd : Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
      try {
        open.add(Files.readSymbolicLink(fd.toPath()));
      } catch (NoSuchFileException e) {
        // This was the descriptor of the listing itself.
      }
    }
    assertThat(open).noneMatch(file -> file.startsWith(root));
  }

  @Override
  public Path folder() {
    return root.resolve("data");
  }

  @Override
  public <T> T port(Class<T> port) {
    return adapters.stream().filter(port::isInstance).map(port::cast).findFirst().orElseThrow();
  }

  @Override
  public boolean seesHolders() {
    return !OS.WINDOWS.isCurrentOs();
  }

  @Override
  public String eventLog() throws IOException {
    return Files.readString(root.resolve("home/events.jsonl"));
  }

  @Override
  public <T> T inStore(Path store, SessionFiles.Work<T> work) throws IOException {
    try (Connection connection = openConnection(store)) {
      return work.run(new SqlSessionRows(Sql.through(connection)));
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  @Override
  protected ConnectionProbe probe(Connection connection) {
    return new JdbcConnectionProbe((SQLiteConnection) connection, "main");
  }
}
