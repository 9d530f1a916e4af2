package dev.walguard.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.WalGuard;
import dev.walguard.model.Cause;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A database file, and the checks that a tool has written to it through the guard. */
abstract class ToolTest {
  static final String SCHEMA = "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT)";

  @TempDir Path folder;

  Path database() {
    return folder.resolve("app.db");
  }

  String url(String prefix) {
    return prefix + database() + "?journal_mode=WAL";
  }

  /** Reads the notes with the plain driver. Only a guarded connection creates the side folder. */
  void assertGuardedWith(String notes) throws SQLException {
    assertThat(folder.resolve("app.db.walguard")).isDirectory();
    try (Connection plain = DriverManager.getConnection("jdbc:sqlite:" + database())) {
      assertThat(
              plain
                  .createStatement()
                  .executeQuery("SELECT group_concat(body, ' ') FROM notes")
                  .getString(1))
          .isEqualTo(notes);
    }
  }

  /** Deletes the WAL under an open connection, and expects the tool's next write to report that. */
  void assertRefusedAfterWalIsDeleted(org.assertj.core.api.ThrowableAssert.ThrowingCallable write)
      throws IOException {
    assumeTrue(OS.LINUX.isCurrentOs(), "the rest of the test deletes an open file");
    Files.delete(folder.resolve("app.db-wal"));
    Files.delete(folder.resolve("app.db-shm"));
    assertThat(WalGuard.classify(catchThrowable(write)).cause()).isEqualTo(Cause.DELETED_WAL);
  }
}
