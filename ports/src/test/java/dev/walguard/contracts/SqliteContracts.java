package dev.walguard.contracts;

/**
 * The contracts of the ports that {@code adapters-sqlite} implements for every operating system.
 */
public interface SqliteContracts
    extends BackupRecordsContract,
        CaptureStoreContract,
        ConnectionProbeContract,
        CopyStoreContract,
        DamageRecordsContract,
        EventLogContract,
        FileLookupContract,
        HeaderReaderContract,
        IntegrityCheckerContract,
        JournalReaderContract,
        JournalWriterContract,
        MergerContract,
        PageCheckerContract,
        PageFilesContract,
        PathChangesContract,
        RepairRecordsContract,
        RowCounterContract,
        SchemaMapsContract,
        SchemaReaderContract,
        ScratchSpaceContract,
        SessionFilesContract,
        SessionRowsContract,
        SidecarLinkStoreContract,
        SpoolContract,
        SqlRepairsContract,
        WalReaderContract {}
