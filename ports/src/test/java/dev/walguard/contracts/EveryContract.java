package dev.walguard.contracts;

/** The contracts of all ports. */
public interface EveryContract
    extends SystemContracts, SqliteContracts, TimeContract, WorkersContract {}
