package dev.walguard.domain;

import dev.walguard.ports.DamageRecords;
import dev.walguard.ports.EventLog;
import dev.walguard.ports.FileChangeNotifier;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.HeaderReader;
import dev.walguard.ports.Mounts;
import dev.walguard.ports.OpenFileScanner;
import dev.walguard.ports.OpenFiles;
import dev.walguard.ports.PathChanges;
import dev.walguard.ports.PinConnections;
import dev.walguard.ports.SchemaMaps;
import dev.walguard.ports.SidecarLinkStore;
import dev.walguard.ports.Time;
import dev.walguard.ports.WalReader;

/** The world, as the guard sees it. */
public record Ports(
    FileLookup lookup,
    OpenFiles files,
    PathChanges paths,
    OpenFileScanner descriptors,
    Mounts mounts,
    HeaderReader headers,
    PinConnections pinConnections,
    FileChangeNotifier changeNotifier,
    WalReader frames,
    SidecarLinkStore links,
    CaptureLocator captures,
    DamageRecords damage,
    SchemaMaps schemas,
    Tools tools,
    SessionPorts sessions,
    EventLog log,
    Time time) {
  /** The same ports with another store of captures. */
  public Ports with(CaptureLocator other) {
    return new Ports(
        lookup,
        files,
        paths,
        descriptors,
        mounts,
        headers,
        pinConnections,
        changeNotifier,
        frames,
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
