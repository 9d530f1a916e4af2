package dev.walguard.internal;

import com.google.inject.AbstractModule;
import dev.walguard.ports.BackupRecords;
import dev.walguard.ports.CaptureStore;
import dev.walguard.ports.CopyStore;
import dev.walguard.ports.DamageRecords;
import dev.walguard.ports.EventLog;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.HeaderReader;
import dev.walguard.ports.IntegrityChecker;
import dev.walguard.ports.JournalReader;
import dev.walguard.ports.JournalWriter;
import dev.walguard.ports.Merger;
import dev.walguard.ports.PathChanges;
import dev.walguard.ports.PinConnections;
import dev.walguard.ports.RepairRecords;
import dev.walguard.ports.RowCounter;
import dev.walguard.ports.SchemaMaps;
import dev.walguard.ports.SchemaReader;
import dev.walguard.ports.ScratchSpace;
import dev.walguard.ports.SidecarLinkStore;
import dev.walguard.ports.SqlRepairs;
import dev.walguard.ports.Time;
import dev.walguard.ports.WalReader;
import dev.walguard.ports.Workers;
import dev.walguard.ports.pages.PageFiles;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.Spool;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.engine.SqliteIntegrityChecker;
import dev.walguard.sqlite.engine.SqliteMerger;
import dev.walguard.sqlite.engine.SqlitePinConnections;
import dev.walguard.sqlite.engine.SqliteRepairs;
import dev.walguard.sqlite.engine.SqliteRowCounter;
import dev.walguard.sqlite.engine.SqliteSchemaReader;
import dev.walguard.sqlite.files.BackupRecordFiles;
import dev.walguard.sqlite.files.CaptureFolder;
import dev.walguard.sqlite.files.DamageFile;
import dev.walguard.sqlite.files.DiskChanges;
import dev.walguard.sqlite.files.DiskLookup;
import dev.walguard.sqlite.files.FolderCopyStore;
import dev.walguard.sqlite.files.JournalDrafts;
import dev.walguard.sqlite.files.JsonLinesLog;
import dev.walguard.sqlite.files.LinkFolders;
import dev.walguard.sqlite.files.RepairFiles;
import dev.walguard.sqlite.files.SchemaMapFile;
import dev.walguard.sqlite.files.ScratchFolders;
import dev.walguard.sqlite.files.SpoolFolder;
import dev.walguard.sqlite.format.DiskPageFiles;
import dev.walguard.sqlite.format.FileHeaderReader;
import dev.walguard.sqlite.format.FileJournalReader;
import dev.walguard.sqlite.format.FileWalReader;
import dev.walguard.sqlite.session.DiskSessionFiles;
import java.nio.file.Path;

/**
 * The adapters that every system shares. All modules bind instances and lambdas: for anything else
 * Guice generates classes, which is slow and draws warnings from newer JDKs.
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
    bind(SidecarLinkStore.class).toInstance(new LinkFolders());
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
    bind(SqlRepairs.class).toInstance(new SqliteRepairs(connections));
    bind(Merger.class).toInstance(new SqliteMerger(connections));
    bind(SessionFiles.class).toInstance(new DiskSessionFiles(connections));
    bind(Spool.class).toInstance(new SpoolFolder());
    bind(PinConnections.class).toInstance(new SqlitePinConnections(connections));
    bind(Workers.class).toInstance(new Threads());
    bind(EventLog.class).toInstance(new JsonLinesLog(home));
    bind(Time.class).toInstance(new SystemTime());
  }
}
