package dev.walguard.contracts;

/** The ports for which each operating system has adapters of its own. */
public interface SystemContracts
    extends FileChangeNotifierContract,
        OpenFileScannerContract,
        MountsContract,
        OpenFilesContract {}
