package dev.walguard.sessions;

import dev.walguard.WalGuardException;
import dev.walguard.model.Cause;
import java.sql.SQLException;

/**
 * Thrown when an append to a session store fails because the store is halted. The messages have
 * been saved in the spool, a folder beside the store, and are added once the store is usable. They
 * need not be sent again.
 */
public final class SpooledException extends WalGuardException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the exception.
   *
   * @param cause why the store is halted
   * @param file the spool file that holds the messages
   * @param halt the error with which the store refused the append
   */
  public SpooledException(Cause cause, String file, SQLException halt) {
    super(
        cause,
        "The store is halted, so the message was saved in %s instead. It will be added once, when the store is usable again. %s"
            .formatted(file, String.valueOf(halt.getMessage()).replaceFirst("^\\[[a-z_]+] ", "")),
        halt);
  }
}
