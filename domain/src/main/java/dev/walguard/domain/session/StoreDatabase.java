package dev.walguard.domain.session;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;

/** Runs the session store's work in transactions on its SQLite database. */
public interface StoreDatabase {
  <T> T write(SessionFiles.Work<T> work) throws IOException;

  /**
   * Runs work that only reads.
   *
   * @param repeatable whether the work may be run again if the file changes while it is being read
   */
  <T> T read(boolean repeatable, SessionFiles.Work<T> work) throws IOException;

  /** The cause of a failure of {@link #read} or {@link #write}. */
  Cause causeOf(IOException failure);

  /**
   * Wraps a {@link Refusal} in an {@link IOException}, so that it can be thrown from the work of a
   * transaction.
   */
  final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    private final Refusal refusal;

    public Refused(Refusal refusal) {
      super(refusal.getMessage(), refusal);
      this.refusal = refusal;
    }

    public Refusal refusal() {
      return refusal;
    }
  }
}
