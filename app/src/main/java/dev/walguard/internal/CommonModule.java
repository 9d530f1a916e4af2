package dev.walguard.internal;

import com.google.inject.AbstractModule;
import dev.walguard.ports.Captures;
import dev.walguard.ports.DamageRecords;
import dev.walguard.ports.EventLog;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Inspector;
import dev.walguard.ports.PathChanges;
import dev.walguard.ports.Time;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.engine.SqliteInspector;
import dev.walguard.sqlite.files.CaptureFolder;
import dev.walguard.sqlite.files.DamageFile;
import dev.walguard.sqlite.files.DiskChanges;
import dev.walguard.sqlite.files.DiskLookup;
import dev.walguard.sqlite.files.JsonLinesLog;
import dev.walguard.sqlite.format.FileHeaders;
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
    bind(Captures.class).toInstance(new CaptureFolder());
    bind(DamageRecords.class).toInstance(new DamageFile());
    bind(Inspector.class).toInstance(new SqliteInspector(new Connections(extensions)));
    bind(EventLog.class).toInstance(new JsonLinesLog(home));
    bind(Time.class).toInstance(new SystemTime());
  }
}
