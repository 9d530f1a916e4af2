package dev.walguard.internal.wiring;

import com.google.inject.AbstractModule;
import com.google.inject.Provider;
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

/**
 * The Guice module that binds the adapters which are the same on every operating system.
 *
 * <p>All of walguard's modules bind only instances and provider lambdas. For any other binding,
 * Guice generates classes, which is slow and causes warnings on newer JDKs.
 */
final class CommonModule extends AbstractModule {
  private final Path home;

  private final Connections.Extensions extensions;

  CommonModule(Path home, Connections.Extensions extensions) {
    this.extensions = extensions;
    this.home = home;
  }

  @Override
  protected void configure() {
    bind(FileLookup.class).toInstance(new DiskLookup());
    bind(PathChanges.class).toInstance(new DiskChanges());
    bind(HeaderReader.class).toInstance(new FileHeaderReader());
    bind(WalReader.class).toInstance(new FileWalReader());
    Provider<FileLookup> lookup = getProvider(FileLookup.class);
    bind(SidecarLinkStore.class).toProvider(() -> new LinkFolders(lookup.get()));
    bind(CaptureStore.class).toInstance(new CaptureFolder());
    bind(DamageRecords.class).toInstance(new DamageFile());
    Connections connections = new Connections(extensions);
    bind(SchemaMaps.class).toInstance(new SchemaMapFile());
    bind(PageFiles.class).toInstance(new DiskPageFiles());
    bind(JournalReader.class).toInstance(new FileJournalReader());
    bind(JournalWriter.class).toInstance(new JournalDrafts());
    bind(ScratchSpace.class).toInstance(new ScratchFolders());
    bind(CopyStore.class).toInstance(new FolderCopyStore());
    bind(BackupRecords.class).toInstance(new BackupRecordFiles());
    bind(RowCounter.class).toInstance(new SqliteRowCounter(connections));
    bind(RepairRecords.class).toInstance(new RepairFiles());
    bind(SchemaReader.class).toInstance(new SqliteSchemaReader(connections));
    bind(IntegrityChecker.class).toInstance(new SqliteIntegrityChecker(connections));
    Provider<Workers> workers = getProvider(Workers.class);
    bind(PageChecker.class).toProvider(() -> new ParallelPageChecker(connections, workers.get()));
    bind(SqlRepairs.class).toInstance(new SqliteRepairs(connections));
    bind(SideTables.class).toInstance(new SqliteSideTables(connections));
    bind(FolderTrees.class).toInstance(new DiskTrees());
    bind(WatchRecords.class).toInstance(new WatchFile());
    bind(Merger.class).toInstance(new SqliteMerger(connections));
    bind(RowComparer.class).toInstance(new SqliteRowComparer(connections));
    bind(SessionFiles.class).toInstance(new DiskSessionFiles(connections));
    bind(Spool.class).toInstance(new SpoolFolder());
    bind(HistoryStores.class).toInstance(new HistoryDestinations());
    bind(HistoryRecords.class).toInstance(new HistoryFiles());
    bind(HistoryFormat.class).toInstance(new SegmentFormat());
    bind(WalCommits.class).toInstance(new FileWalCommits());
    bind(PageLinks.class).toInstance(new RawPageLinks());
    bind(Checkpointer.class).toInstance(new SqliteCheckpointer());
    bind(Workers.class).toInstance(new Threads());
    bind(EventLog.class).toInstance(new JsonLinesLog(home));
    bind(Time.class).toInstance(new SystemTime());
  }
}
