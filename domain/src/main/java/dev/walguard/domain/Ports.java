package dev.walguard.domain;

import dev.walguard.ports.engine.PinConnections;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.EventLog;
import dev.walguard.ports.store.SchemaMaps;
import dev.walguard.ports.store.SidecarLinkStore;

/** All the ports through which the domain reaches files, processes, SQLite and the clock. */
public record Ports(
    FileLookup lookup,
    OpenFiles files,
    PathChanges paths,
    OpenFileScanner openFileScanner,
    Mounts mounts,
    HeaderReader headerReader,
    PinConnections pinConnections,
    FileChangeNotifier changeNotifier,
    WalReader walReader,
    SidecarLinkStore links,
    CaptureLocator captures,
    DamageRecords damage,
    SchemaMaps schemas,
    Tools tools,
    SessionPorts sessions,
    EventLog log,
    Time time) {
  /** Returns the same ports with a different capture locator. */
  public Ports with(CaptureLocator other) {
    return new Ports(
        lookup,
        files,
        paths,
        openFileScanner,
        mounts,
        headerReader,
        pinConnections,
        changeNotifier,
        walReader,
        links,
        other,
        damage,
        schemas,
        tools,
        sessions,
        log,
        time);
  }
}
