package dev.walguard.internal.jdbc;

import dev.walguard.domain.recording.Recording;
import dev.walguard.sqlite.engine.SqlEffect;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Makes one connection cooperate with the recording of its database, whichever connection of the
 * process has asked for that. The connection's monitor guards it.
 */
final class ConnectionHistory {
  private final Recordings recordings;
  private final Path database;
  private boolean joined;

  /** The recording that has let go of the database for this connection. */
  private Optional<Recording> suspended = Optional.empty();

  private boolean exclusive;

  ConnectionHistory(Recordings recordings, Path database, boolean joined) {
    this.recordings = recordings;
    this.database = database;
    this.joined = joined;
  }

  boolean hasJoined() {
    return joined;
  }

  /** Runs a statement's call into SQLite. */
  <T> T run(SqlEffect effect, StatementInterceptor.Call<T> call) throws SQLException {
    Recording recording = effect == SqlEffect.READ ? null : recordings.find(database).orElse(null);
    if (recording == null) {
      return call.call();
    }
    if (effect == SqlEffect.CHECKPOINT) {
      // The recorder's lock would keep a passive checkpoint from copying anything.
      recording.checkpoint();
    }
    return switch (effect) {
      case WRITE, DEFINE, MAINTAIN, CHECKPOINT, REWRITE, BEGIN_WRITE -> {
        boolean entered = recording.gate().enter();
        try {
          yield call.call();
        } finally {
          recording.gate().exit(entered);
        }
      }
      default -> call.call();
    };
  }

  /** Called before a statement that leaves WAL mode. The recorder's locks would prevent that. */
  void beforeLeavingWal() {
    if (suspended.isEmpty()) {
      suspended = recordings.find(database);
      suspended.ifPresent(Recording::suspend);
    }
  }

  /** Called when a change of the journal mode has succeeded or failed. */
  void afterJournalChange() {
    if (!exclusive) {
      suspended.ifPresentOrElse(
          Recording::resume, () -> recordings.find(database).ifPresent(Recording::attachNow));
      suspended = Optional.empty();
    }
  }

  void setExclusive(boolean inExclusiveMode) {
    boolean was = exclusive;
    exclusive = inExclusiveMode;
    if (exclusive) {
      beforeLeavingWal();
    } else if (was) {
      afterJournalChange();
    }
  }

  void afterCommit() {
    Recording recording = recordings.find(database).orElse(null);
    if (recording != null) {
      recording.gate().afterCommit();
      if (recordings.isExiting()) {
        recording.flush();
      }
    }
  }

  /** Called just before the connection closes. */
  void close() {
    suspended.ifPresent(Recording::resume);
    suspended = Optional.empty();
    if (joined) {
      joined = false;
      recordings.leave(database);
    }
  }
}
