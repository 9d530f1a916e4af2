package dev.walguard.domain.watch;

import dev.walguard.ports.fs.DatabaseFiles;

/** What the watcher knows about one database's files between its rounds. */
record WatchedDatabase(
    DatabaseFiles db,
    Watcher.Settings settings,
    WatchEvents events,
    WatchedMainFile mainFile,
    WatchedWal wal,
    LostFileSaver lostFileSaver) {}
