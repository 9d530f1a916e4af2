package dev.walguard.ports.fs;

import java.io.IOException;

/** A file that can be changed in place. */
public interface WritableBytes extends Bytes {
  void write(long offset, byte[] bytes, int length) throws IOException;

  void resize(long size) throws IOException;

  /** Returns once everything written so far is on disk. */
  void sync() throws IOException;
}
