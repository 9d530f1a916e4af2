package dev.walguard.internal;

import com.google.inject.AbstractModule;
import dev.walguard.ports.Anchors;
import dev.walguard.ports.BackupRecords;
import dev.walguard.ports.Captures;
import dev.walguard.ports.Catalog;
import dev.walguard.ports.Copies;
import dev.walguard.ports.DamageRecords;
import dev.walguard.ports.EventLog;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Frames;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Inspector;
import dev.walguard.ports.Journals;
import dev.walguard.ports.Links;
import dev.walguard.ports.Mender;
import dev.walguard.ports.Merger;
import dev.walguard.ports.Overlays;
import dev.walguard.ports.PathChanges;
import dev.walguard.ports.RepairRecords;
import dev.walguard.ports.RowCounter;
import dev.walguard.ports.SchemaMaps;
import dev.walguard.ports.Scratches;
import dev.walguard.ports.Time;
import dev.walguard.ports.Workers;
import dev.walguard.ports.pages.Images;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.Spool;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.engine.SqliteAnchors;
import dev.walguard.sqlite.engine.SqliteCatalog;
import dev.walguard.sqlite.engine.SqliteInspector;
import dev.walguard.sqlite.engine.SqliteMender;
import dev.walguard.sqlite.engine.SqliteMerger;
import dev.walguard.sqlite.engine.SqliteRowCounter;
import dev.walguard.sqlite.files.BackupRecordFiles;
import dev.walguard.sqlite.files.CaptureFolder;
import dev.walguard.sqlite.files.CopyShelves;
import dev.walguard.sqlite.files.DamageFile;
import dev.walguard.sqlite.files.DiskChanges;
import dev.walguard.sqlite.files.DiskLookup;
import dev.walguard.sqlite.files.JournalDrafts;
import dev.walguard.sqlite.files.JsonLinesLog;
import dev.walguard.sqlite.files.LinkFolders;
import dev.walguard.sqlite.files.RepairFiles;
import dev.walguard.sqlite.files.SchemaMapFile;
import dev.walguard.sqlite.files.ScratchFolders;
import dev.walguard.sqlite.files.SpoolFolder;
import dev.walguard.sqlite.format.FileFrames;
import dev.walguard.sqlite.format.FileHeaders;
import dev.walguard.sqlite.format.FileImages;
import dev.walguard.sqlite.format.FileOverlays;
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
    bind(Headers.class).toInstance(new FileHeaders());
    bind(Frames.class).toInstance(new FileFrames());
    bind(Links.class).toInstance(new LinkFolders());
    bind(Captures.class).toInstance(new CaptureFolder());
    bind(DamageRecords.class).toInstance(new DamageFile());
    Connections connections = new Connections(extensions);
    bind(SchemaMaps.class).toInstance(new SchemaMapFile());
    bind(Images.class).toInstance(new FileImages());
    bind(Overlays.class).toInstance(new FileOverlays());
    bind(Journals.class).toInstance(new JournalDrafts());
    bind(Scratches.class).toInstance(new ScratchFolders());
    bind(Copies.class).toInstance(new CopyShelves());
    bind(BackupRecords.class).toInstance(new BackupRecordFiles());
    bind(RowCounter.class).toInstance(new SqliteRowCounter(connections));
    bind(RepairRecords.class).toInstance(new RepairFiles());
    bind(Catalog.class).toInstance(new SqliteCatalog(connections));
    bind(Inspector.class).toInstance(new SqliteInspector(connections));
    bind(Mender.class).toInstance(new SqliteMender(connections));
    bind(Merger.class).toInstance(new SqliteMerger(connections));
    bind(SessionFiles.class).toInstance(new DiskSessionFiles(connections));
    bind(Spool.class).toInstance(new SpoolFolder());
    bind(Anchors.class).toInstance(new SqliteAnchors(connections));
    bind(Workers.class).toInstance(new Threads());
    bind(EventLog.class).toInstance(new JsonLinesLog(home));
    bind(Time.class).toInstance(new SystemTime());
  }
}
