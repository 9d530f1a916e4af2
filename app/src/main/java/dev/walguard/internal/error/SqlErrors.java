package dev.walguard.internal.error;

import dev.walguard.WalGuardException;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;

/** The one place where the domain's refusals become the API's exceptions. */
public final class SqlErrors {
  /** Something that the domain may refuse. */
  public interface Step {
    void run() throws Refusal, SQLException;
  }

  /** Something that the domain may refuse, or fail to look at. */
  public interface Job<T> {
    T call() throws Refusal, IOException;
  }

  private SqlErrors() {}

  public static WalGuardException of(Refusal refusal) {
    return new WalGuardException(
        refusal.setback(),
        refusal.kind(),
        refusal.explanation(),
        refusal.inDoubt() ? WalGuardException.IN_DOUBT : null,
        refusal.getCause());
  }

  public static void translating(Step step) throws SQLException {
    try {
      step.run();
    } catch (Refusal refusal) {
      throw of(refusal);
    }
  }

  public static <T> T translating(Path database, Job<T> job) throws WalGuardException {
    try {
      return job.call();
    } catch (Refusal refusal) {
      throw of(refusal);
    } catch (IOException e) {
      throw of(GuardErrors.couldNotCheck(database, e));
    }
  }
}
