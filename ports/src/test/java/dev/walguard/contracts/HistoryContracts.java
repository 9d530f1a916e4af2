package dev.walguard.contracts;

/**
 * The contracts of the ports that history and upkeep need. They have no fakes, because they work on
 * real files.
 */
public interface HistoryContracts
    extends CheckpointerContract,
        HistoryFormatContract,
        HistoryRecordsContract,
        HistoryStoresContract,
        FolderTreesContract,
        PageLinksContract,
        SideTablesContract,
        WatchRecordsContract,
        RowComparerContract,
        WalCommitsContract {}
