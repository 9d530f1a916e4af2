package dev.walguard.domain.session;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Checks that a database is a session store, and migrates an older store to the current schema
 * version.
 */
final class Migrations {
  /** The first schema version whose search index has the words of tool calls. */
  private static final int TOOL_CALLS_INDEXED = 2;

  private Migrations() {}

  /**
   * Returns whether the store can be read without a migration. Every version so far has the same
   * tables. Throws as {@link #isCurrent} does.
   */
  static boolean isReadable(SessionRows.Format format, Path store) throws StoreDatabase.Refused {
    return isCurrent(format, store) || format.version() > 0;
  }

  static boolean indexesToolCalls(SessionRows.Format format) {
    return format.version() >= TOOL_CALLS_INDEXED;
  }

  /**
   * Returns whether the store has the newest schema version. Throws if the database is not a
   * session store, or was made by a newer walguard.
   */
  static boolean isCurrent(SessionRows.Format format, Path store) throws StoreDatabase.Refused {
    if (!format.empty() && format.applicationId() != SessionRows.APPLICATION_ID) {
      throw new StoreDatabase.Refused(
          Refusal.badInput(
              store
                  + " is not a session store, and was left as it is. To bring in a Hermes Agent database, run: "
                  + MessageText.command("sessions import", store)));
    }
    if (format.version() > format.newestKnown()) {
      throw new StoreDatabase.Refused(
          new Refusal(
              Cause.UNKNOWN,
              "%s is a store of version %d, and this walguard knows up to %d. It was left as it is. Use a newer walguard."
                  .formatted(store, format.version(), format.newestKnown())));
    }
    return format.version() == format.newestKnown();
  }

  /**
   * Runs the missing migrations in the caller's transaction, so that either all of them take effect
   * or none does.
   */
  static void bringUpToDate(SessionRows rows, Path store) throws IOException {
    SessionRows.Format format = rows.format();
    if (!isCurrent(format, store)) {
      for (int version = format.version() + 1; version <= format.newestKnown(); version++) {
        rows.migrateTo(version);
        if (version == TOOL_CALLS_INDEXED) {
          rows.setTermsOfToolCalls(SearchQuery::termsOf);
        }
      }
      if (format.empty()) {
        rows.rebuildIndex();
      }
    }
  }
}
