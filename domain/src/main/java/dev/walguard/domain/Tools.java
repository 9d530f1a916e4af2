package dev.walguard.domain;

import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.ScratchSpace;

/** The ports that are mainly used by diagnosis, repair, merge and backup. */
public record Tools(
    PageFiles pageFiles,
    JournalReader journalReader,
    JournalWriter journalWriter,
    ScratchSpace scratchSpace,
    CopyStore copies,
    BackupRecords backups,
    RowCounter rowCounter,
    RepairRecords records,
    SchemaReader schemaReader,
    IntegrityChecker integrityChecker,
    SqlRepairs sqlRepairs,
    Merger merger,
    Workers workers) {}
