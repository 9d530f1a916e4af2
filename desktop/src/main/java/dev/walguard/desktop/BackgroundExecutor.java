package dev.walguard.desktop;

import dev.walguard.WalGuard;
import dev.walguard.sessions.SessionStore;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import javax.swing.SwingUtilities;
import org.jspecify.annotations.Nullable;

/**
 * Runs all work on the session store on background threads, and passes the results back to Swing's
 * event thread.
 */
final class BackgroundExecutor {
  /** Work on the store. */
  interface Task<T> {
    T run(SessionStore store) throws SQLException;
  }

  private final Arguments arguments;

  /** One thread, so that messages go in the order in which they were sent. */
  private final ExecutorService shortTasks = Executors.newSingleThreadExecutor();

  /**
   * A separate thread for a heal, rescue or repair. A rescue can wait for a long time, and sending
   * a message must still work meanwhile.
   */
  private final ExecutorService longTasks = Executors.newSingleThreadExecutor();

  private @Nullable SessionStore store;

  BackgroundExecutor(Arguments arguments) {
    this.arguments = arguments;
  }

  <T> void submit(Task<T> task, Consumer<T> done, Consumer<SQLException> failed) {
    shortTasks.execute(() -> run(task, done, failed));
  }

  <T> void submitLongTask(Task<T> task, Consumer<T> done, Consumer<SQLException> failed) {
    longTasks.execute(() -> run(task, done, failed));
  }

  /**
   * Closes the store after the queued short tasks. Closing fails if the store has a deleted WAL
   * that could not be saved, because its commits would be lost.
   */
  void close(Runnable closed, Consumer<SQLException> failed) {
    shortTasks.execute(
        () -> {
          try {
            closeStore();
            shortTasks.shutdown();
            longTasks.shutdown();
            SwingUtilities.invokeLater(closed);
          } catch (SQLException e) {
            SwingUtilities.invokeLater(() -> failed.accept(e));
          }
        });
  }

  private <T> void run(Task<T> task, Consumer<T> done, Consumer<SQLException> failed) {
    try {
      T result = task.run(store());
      SwingUtilities.invokeLater(() -> done.accept(result));
    } catch (SQLException e) {
      SwingUtilities.invokeLater(() -> failed.accept(e));
    }
  }

  private synchronized SessionStore store() throws SQLException {
    if (store == null) {
      store =
          WalGuard.create()
              .sessions(
                  arguments.store(), SessionStore.options().history(arguments.history()).build());
    }
    return store;
  }

  private synchronized void closeStore() throws SQLException {
    if (store != null) {
      store.close();
    }
  }
}
