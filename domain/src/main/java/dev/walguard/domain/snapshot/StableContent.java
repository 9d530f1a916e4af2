package dev.walguard.domain.snapshot;

import dev.walguard.ports.fs.Bytes;

/**
 * A database's pages, which do not change while they are in use, and the action that releases them.
 */
public record StableContent(Bytes bytes, Runnable release) implements AutoCloseable {
  @Override
  public void close() {
    release.run();
  }
}
