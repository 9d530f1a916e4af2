package dev.walguard.internal.error;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RuntimeRequirements;
import dev.walguard.sqlite.io.Libraries;
import dev.walguard.sqlite.io.NativeLibraryFolder;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Checks, before walguard first uses SQLite, that the libraries are new enough and that SQLite's
 * native library can be loaded. Without it, those faults would show only in the middle of some
 * work.
 */
public final class RuntimeCheck {
  private static volatile boolean passed;

  private RuntimeCheck() {}

  public static void require() throws Refusal {
    if (passed) {
      return;
    }
    RuntimeRequirements.requireSqliteJdbc(Libraries.sqliteJdbcVersion());
    if (!Libraries.gsonCanReadRecords()) {
      throw RuntimeRequirements.gsonTooOld(Libraries.gsonVersion());
    }
    Optional<String> obstacle = NativeLibraryFolder.obstacle();
    if (obstacle.isPresent()) {
      String property = NativeLibraryFolder.property();
      throw RuntimeRequirements.unusableTemporaryFolder(
          property, System.getProperty(property, ""), obstacle.get());
    }
    passed = true;
  }

  /** Does the same as {@link #require}, and throws the API's exception. */
  public static void requireOrThrow() throws SQLException {
    SqlErrors.translating(RuntimeCheck::require);
  }
}
