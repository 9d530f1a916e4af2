package dev.walguard.s3;

import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.HistoryStores;

/** Provides the stores for {@code s3://bucket/prefix}. */
public final class S3Stores implements HistoryStores.Provider {
  @Override
  public String prefix() {
    return "s3://";
  }

  /** Who may read the objects is up to the bucket's policy. No object is made public. */
  @Override
  public HistoryStore open(String destination, Ownership ownership) {
    String[] parts = destination.substring(prefix().length()).split("/", 2);
    return new S3HistoryStore(parts[0], parts.length == 1 ? "" : parts[1] + "/");
  }
}
