package dev.walguard.domain;

import dev.walguard.ports.Alarms;
import dev.walguard.ports.Anchors;
import dev.walguard.ports.DamageRecords;
import dev.walguard.ports.Descriptors;
import dev.walguard.ports.EventLog;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Frames;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Links;
import dev.walguard.ports.Mounts;
import dev.walguard.ports.OpenFiles;
import dev.walguard.ports.PathChanges;
import dev.walguard.ports.SchemaMaps;
import dev.walguard.ports.Time;

/** The world, as the guard sees it. */
public record Ports(
    FileLookup lookup,
    OpenFiles files,
    PathChanges paths,
    Descriptors descriptors,
    Mounts mounts,
    Headers headers,
    Anchors pinConnections,
    Alarms changeNotifier,
    Frames frames,
    Links links,
    CaptureStore captures,
    DamageRecords damage,
    SchemaMaps schemas,
    Tools tools,
    SessionPorts sessions,
    EventLog log,
    Time time) {
  /** The same ports with another store of captures. */
  public Ports with(CaptureStore other) {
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
