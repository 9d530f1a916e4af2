package dev.walguard.internal.error;

import dev.walguard.WalGuardException;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Classification;
import dev.walguard.model.Setback;
import dev.walguard.sqlite.engine.ErrorChain;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Converts the domain's {@link Refusal} and I/O errors into the {@link WalGuardException} that the
 * API throws.
 */
public final class SqlErrors {
  /** A call into the domain that returns nothing and may be refused. */
  public interface Step {
    void run() throws Refusal, SQLException;
  }

  /** A call into the domain that returns a result, and may be refused or fail with an I/O error. */
  public interface DomainCall<T> {
    T call() throws Refusal, IOException;
  }

  private static final Set<Cause> HALTS =
      EnumSet.of(Cause.DELETED_WAL, Cause.REPLACED, Cause.CORRUPT);

  private SqlErrors() {}

  public static WalGuardException of(Refusal refusal) {
    return new WalGuardException(
        refusal.setback(),
        refusal.kind(),
        refusal.explanation(),
        sqlState(refusal),
        refusal.getCause());
  }

  public static void translating(Step step) throws SQLException {
    try {
      step.run();
    } catch (Refusal refusal) {
      throw of(refusal);
    }
  }

  public static <T> T translating(Path database, DomainCall<T> job) throws WalGuardException {
    try {
      return job.call();
    } catch (Refusal refusal) {
      throw of(refusal);
    } catch (IOException e) {
      throw of(GuardErrors.couldNotCheck(database, e));
    }
  }

  /**
   * Finds the cause and remedy of an exception, taking the exceptions that led to it into account.
   */
  public static Classification classify(Throwable error) {
    for (Throwable link : ErrorChain.links(error)) {
      if (link instanceof WalGuardException own) {
        return Classifier.of(own.cause(), String.valueOf(own.getMessage()));
      }
    }
    return Classifier.classify(ErrorChain.of(error));
  }

  private static @Nullable String sqlState(Refusal refusal) {
    if (refusal.inDoubt()) {
      return WalGuardException.IN_DOUBT;
    }
    return refusal.setback() == Setback.REFUSED && HALTS.contains(refusal.kind())
        ? WalGuardException.HALTED
        : null;
  }
}
