package dev.walguard.ports.runtime;

import java.io.IOException;

/** Runs a task concurrently with the caller, so that the domain needs no threads of its own. */
public interface Workers {
  <T> Pending<T> start(Task<T> task);

  /** Work with a result. */
  interface Task<T> {
    T call() throws IOException;
  }

  /** A started task. Closing waits for it, and drops its result. */
  interface Pending<T> extends AutoCloseable {
    T join() throws IOException;

    @Override
    void close();
  }
}
