package dev.walguard.internal;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Starts walguard's background threads. They are daemon threads, so that the library never keeps a
 * JVM alive.
 */
public final class Threads implements Workers {
  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, "walguard-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public <T> Pending<T> start(Task<T> task) {
    FutureTask<T> future = new FutureTask<>(task::call);
    Thread thread = daemon("worker", future);
    return new Pending<>() {
      @Override
      public T join() throws IOException {
        try {
          return Objects.requireNonNull(Uninterruptibles.getUninterruptibly(future));
        } catch (ExecutionException e) {
          Throwable cause = Objects.requireNonNull(e.getCause());
          Throwables.throwIfInstanceOf(cause, IOException.class);
          Throwables.throwIfUnchecked(cause);
          throw new IOException(cause);
        }
      }

      @Override
      public void close() {
        Uninterruptibles.joinUninterruptibly(thread);
      }
    };
  }
}
