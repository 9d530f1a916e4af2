package dev.walguard.contracts;

/**
 * The contracts of the ports that history needs. They have no fakes, because they work on SQLite's
 * real pages.
 */
public interface HistoryContracts
    extends CheckpointerContract,
        HistoryFormatContract,
        HistoryRecordsContract,
        HistoryStoresContract,
        PageLinksContract,
        RowComparerContract,
        WalCommitsContract {}
