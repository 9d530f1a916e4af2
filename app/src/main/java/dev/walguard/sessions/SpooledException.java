package dev.walguard.sessions;

import dev.walguard.WalGuardException;
import dev.walguard.model.Cause;
import java.sql.SQLException;

/**
 * An append failed because the store is halted, and its messages are safe in the spool. They need
 * not be sent again.
 */
public final class SpooledException extends WalGuardException {
  private static final long serialVersionUID = 1;

  /** {@code halt} is why the store refused. */
  public SpooledException(Cause cause, String file, SQLException halt) {
    super(
        cause,
        "The store is halted, so the message was saved in %s instead. It will be added once, when the store is usable again. %s"
            .formatted(file, String.valueOf(halt.getMessage()).replaceFirst("^\\[[a-z_]+] ", "")),
        halt);
  }
}
