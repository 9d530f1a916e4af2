package dev.walguard.internal.wiring;

import com.google.inject.AbstractModule;
import com.google.inject.Injector;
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
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FolderTrees;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.history.Checkpointer;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.ports.history.PageLinks;
import dev.walguard.ports.history.WalCommits;
import dev.walguard.ports.process.OpenFileScanner;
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
import java.util.List;

/**
 * Gives the services one adapter for each port, taken from the injector that the application's
 * overrides apply to. An override therefore need not be a singleton, and one that fails does so
 * when the instance is built.
 */
final class PortsModule extends AbstractModule {
  private static final List<Class<?>> PORTS =
      List.of(
          FileLookup.class,
          OpenFiles.class,
          PathChanges.class,
          SidecarLinkStore.class,
          FileChangeNotifier.class,
          Time.class,
          OpenFileScanner.class,
          Mounts.class,
          HeaderReader.class,
          WalReader.class,
          JournalReader.class,
          JournalWriter.class,
          CaptureStore.class,
          DamageRecords.class,
          SchemaMaps.class,
          PageFiles.class,
          ScratchSpace.class,
          CopyStore.class,
          BackupRecords.class,
          RowCounter.class,
          RepairRecords.class,
          SchemaReader.class,
          IntegrityChecker.class,
          PageChecker.class,
          SqlRepairs.class,
          Merger.class,
          RowComparer.class,
          SideTables.class,
          FolderTrees.class,
          WatchRecords.class,
          Workers.class,
          SessionFiles.class,
          Spool.class,
          EventLog.class,
          HistoryStores.class,
          HistoryRecords.class,
          HistoryFormat.class,
          WalCommits.class,
          PageLinks.class,
          Checkpointer.class);

  private final Injector adapters;

  PortsModule(Injector adapters) {
    this.adapters = adapters;
  }

  @Override
  protected void configure() {
    PORTS.forEach(this::bindPort);
  }

  private <T> void bindPort(Class<T> port) {
    T adapter = adapters.getInstance(port);
    bind(port).toProvider(() -> adapter);
  }
}
