package dev.walguard.domain.session;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;

/** A store's database, which runs work in transactions. */
public interface StoreDatabase {
  <T> T write(SessionFiles.Work<T> work) throws IOException;

  /** {@code repeatable} if the work may be run again, should the file change under it. */
  <T> T read(boolean repeatable, SessionFiles.Work<T> work) throws IOException;

  /** The cause of a failure of {@link #read} or {@link #write}. */
  Cause causeOf(IOException failure);

  /** A refusal on its way out of a transaction. */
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
