package dev.walguard.sqlite.store;

import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.HistoryStores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;

/**
 * Opens a folder as a history's store, and leaves each URL to the module that provides its kind of
 * store.
 */
public final class HistoryDestinations implements HistoryStores {
  @Override
  public HistoryStore open(String destination, Ownership ownership) throws IOException {
    if (!destination.contains("://")) {
      return new FolderHistoryStore(Path.of(destination), ownership);
    }
    for (Provider provider : ServiceLoader.load(Provider.class, getClass().getClassLoader())) {
      if (destination.startsWith(provider.prefix())) {
        return provider.open(destination, ownership);
      }
    }
    throw new IOException("a history in S3 needs the dependency dev.walguard:walguard-adapters-s3");
  }
}
