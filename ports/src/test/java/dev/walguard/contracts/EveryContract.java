package dev.walguard.contracts;

/** The contracts of all ports that have a fake. */
public interface EveryContract
    extends SystemContracts, SqliteContracts, TimeContract, WorkersContract {}
