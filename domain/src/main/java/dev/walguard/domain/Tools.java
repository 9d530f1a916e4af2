package dev.walguard.domain;

import dev.walguard.ports.BackupRecords;
import dev.walguard.ports.Catalog;
import dev.walguard.ports.Copies;
import dev.walguard.ports.Inspector;
import dev.walguard.ports.Journals;
import dev.walguard.ports.Mender;
import dev.walguard.ports.Merger;
import dev.walguard.ports.Overlays;
import dev.walguard.ports.RepairRecords;
import dev.walguard.ports.RowCounter;
import dev.walguard.ports.Scratches;
import dev.walguard.ports.Workers;
import dev.walguard.ports.pages.Images;

/** The ports that diagnosis, repair and backup need besides the guard's. */
public record Tools(
    Images images,
    Overlays overlays,
    Journals journals,
    Scratches scratches,
    Copies copies,
    BackupRecords backups,
    RowCounter rowCounter,
    RepairRecords records,
    Catalog catalog,
    Inspector integrityChecker,
    Mender sqlRepairs,
    Merger merger,
    Workers workers) {}
