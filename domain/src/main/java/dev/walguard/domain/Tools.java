package dev.walguard.domain;

import dev.walguard.ports.BackupRecords;
import dev.walguard.ports.CopyStore;
import dev.walguard.ports.IntegrityChecker;
import dev.walguard.ports.JournalReader;
import dev.walguard.ports.JournalWriter;
import dev.walguard.ports.Merger;
import dev.walguard.ports.RepairRecords;
import dev.walguard.ports.RowCounter;
import dev.walguard.ports.SchemaReader;
import dev.walguard.ports.ScratchSpace;
import dev.walguard.ports.SqlRepairs;
import dev.walguard.ports.Workers;
import dev.walguard.ports.pages.PageFiles;

/** The ports that diagnosis, repair and backup need besides the guard's. */
public record Tools(
    PageFiles images,
    JournalReader overlays,
    JournalWriter journals,
    ScratchSpace scratches,
    CopyStore copies,
    BackupRecords backups,
    RowCounter rowCounter,
    RepairRecords records,
    SchemaReader catalog,
    IntegrityChecker integrityChecker,
    SqlRepairs sqlRepairs,
    Merger merger,
    Workers workers) {}
