package dev.walguard.domain.session;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;
import java.nio.file.Path;

/** Which files are stores, and how an older one is brought up to date. */
final class Migrations {
  private Migrations() {}

  /** Says whether it is of the newest version. Throws if it cannot become that. */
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

  /** In the caller's transaction, so all steps happen or none. */
  static void bringUpToDate(SessionRows rows, Path store) throws IOException {
    SessionRows.Format format = rows.format();
    if (!isCurrent(format, store)) {
      for (int version = format.version() + 1; version <= format.newestKnown(); version++) {
        rows.migrateTo(version);
      }
      if (format.empty()) {
        rows.rebuildIndex();
      }
    }
  }
}
