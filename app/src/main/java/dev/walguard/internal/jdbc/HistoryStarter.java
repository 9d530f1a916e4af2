package dev.walguard.internal.jdbc;

import dev.walguard.OpenOptions;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.domain.history.Destinations;
import dev.walguard.domain.recording.RecordedDatabase;
import dev.walguard.domain.recording.Recording;
import dev.walguard.domain.recording.RecordingHost;
import dev.walguard.domain.recording.RecordingSettings;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.JobRequests;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryStores;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Begins or joins the recording of a database's history, for a connection that asks for it. */
public final class HistoryStarter {
  private final Recordings recordings;
  private final Supplier<Recording.Factory> recordingFactory;
  private final HistoryStores stores;
  private final GuardRegistry guardRegistry;
  private final JobRequests jobRequests;

  /**
   * The factory is supplied on demand, because loading its classes would slow the start of every
   * program.
   */
  public HistoryStarter(
      Recordings recordings,
      Supplier<Recording.Factory> recordingFactory,
      HistoryStores stores,
      GuardRegistry guardRegistry,
      JobRequests jobRequests) {
    this.recordings = recordings;
    this.recordingFactory = recordingFactory;
    this.stores = stores;
    this.guardRegistry = guardRegistry;
    this.jobRequests = jobRequests;
  }

  /**
   * Returns the connection's share in the database's recording, which exists only if the options
   * name a history.
   */
  ConnectionHistory forConnection(DatabaseFiles db, OpenOptions options)
      throws Refusal, SQLException {
    if (options.history().isEmpty()) {
      return new ConnectionHistory(recordings, db.main(), /* joined= */ false);
    }
    RecordingSettings settings =
        new RecordingSettings(
            Destinations.normalize(options.history()),
            options.historyRetention(),
            options.historySpoolLimit(),
            RecordingSettings.Writers.GUARDED);
    try {
      stores.open(settings.destination(), Ownership.PRIVATE).close();
    } catch (IOException e) {
      throw Refusal.badInput("The history cannot be recorded: " + MessageText.reason(e) + ".");
    }
    recordings.join(
        db.main(),
        settings.destination(),
        () ->
            recordingFactory
                .get()
                .start(
                    new RecordedDatabase(
                        db,
                        settings,
                        new GuardAsHost(db.main()),
                        jobRequests.eventsOf(db.main()))));
    return new ConnectionHistory(recordings, db.main(), /* joined= */ true);
  }

  Optional<Duration> lag(Path database) {
    return recordings.find(database).map(Recording::lag);
  }

  private final class GuardAsHost implements RecordingHost {
    private final Path database;

    GuardAsHost(Path database) {
      this.database = database;
    }

    @Override
    public boolean hasFoundFilesIntactSince(long nanos) {
      return guardRegistry.checkIsIntact(database);
    }

    @Override
    public boolean isHalted() {
      return guardRegistry.isHalted(database);
    }
  }
}
