package dev.walguard.internal.wiring;

import dev.walguard.internal.SystemTime;
import dev.walguard.internal.Threads;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.PageChecker;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SideTables;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FolderTrees;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.history.Checkpointer;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.ports.history.PageLinks;
import dev.walguard.ports.history.WalCommits;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.Spool;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.EventLog;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.SchemaMaps;
import dev.walguard.ports.store.ScratchSpace;
import dev.walguard.ports.store.SidecarLinkStore;
import dev.walguard.ports.store.WatchRecords;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.engine.ParallelPageChecker;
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
import java.nio.file.Path;

/** The Guice module that binds the adapters which are the same on every operating system. */
final class CommonModule extends ServicesModule {
  private final Path home;

  private final Connections.Extensions extensions;

  CommonModule(Path home, Connections.Extensions extensions) {
    this.extensions = extensions;
    this.home = home;
  }

  @Override
  void bindServices() {
    service(FileLookup.class, () -> new DiskLookup());
    service(PathChanges.class, () -> new DiskChanges());
    service(HeaderReader.class, () -> new FileHeaderReader());
    service(WalReader.class, () -> new FileWalReader());
    service(SidecarLinkStore.class, () -> new LinkFolders(get(FileLookup.class)));
    service(CaptureStore.class, () -> new CaptureFolder());
    service(DamageRecords.class, () -> new DamageFile());
    Connections connections = new Connections(extensions);
    service(SchemaMaps.class, () -> new SchemaMapFile());
    service(PageFiles.class, () -> new DiskPageFiles());
    service(JournalReader.class, () -> new FileJournalReader());
    service(JournalWriter.class, () -> new JournalDrafts());
    service(ScratchSpace.class, () -> new ScratchFolders());
    service(CopyStore.class, () -> new FolderCopyStore());
    service(BackupRecords.class, () -> new BackupRecordFiles());
    service(RowCounter.class, () -> new SqliteRowCounter(connections));
    service(RepairRecords.class, () -> new RepairFiles());
    service(SchemaReader.class, () -> new SqliteSchemaReader(connections));
    service(IntegrityChecker.class, () -> new SqliteIntegrityChecker(connections));
    service(PageChecker.class, () -> new ParallelPageChecker(connections, get(Workers.class)));
    service(SqlRepairs.class, () -> new SqliteRepairs(connections));
    service(SideTables.class, () -> new SqliteSideTables(connections));
    service(FolderTrees.class, () -> new DiskTrees());
    service(WatchRecords.class, () -> new WatchFile());
    service(Merger.class, () -> new SqliteMerger(connections));
    service(RowComparer.class, () -> new SqliteRowComparer(connections));
    service(SessionFiles.class, () -> new DiskSessionFiles(connections));
    service(Spool.class, () -> new SpoolFolder());
    service(HistoryStores.class, () -> new HistoryDestinations());
    service(HistoryRecords.class, () -> new HistoryFiles());
    service(HistoryFormat.class, () -> new SegmentFormat());
    service(WalCommits.class, () -> new FileWalCommits());
    service(PageLinks.class, () -> new RawPageLinks());
    service(Checkpointer.class, () -> new SqliteCheckpointer());
    service(Workers.class, () -> new Threads());
    service(EventLog.class, () -> new JsonLinesLog(home));
    service(Time.class, () -> new SystemTime());
  }
}
