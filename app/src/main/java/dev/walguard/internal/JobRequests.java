package dev.walguard.internal;

import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Builds the arguments of a job from those of an API call, and routes the job's events to the
 * listeners of one {@code WalGuard} instance.
 */
public final class JobRequests {
  private final FileLookup lookup;
  private final EventPublisher eventPublisher;
  private final List<Consumer<Event>> listeners;

  public JobRequests(
      FileLookup lookup, EventPublisher eventPublisher, List<Consumer<Event>> listeners) {
    this.lookup = lookup;
    this.eventPublisher = eventPublisher;
    this.listeners = listeners;
  }

  /** Resolves the symbolic links in the database's path. */
  public DatabaseFiles files(Path database) throws IOException {
    return new DatabaseFiles(lookup.resolve(database));
  }

  public JobRequest of(Path database, RepairOptions options) throws IOException {
    DatabaseFiles db = files(database);
    return new JobRequest(db, options, progress(options), eventsOf(db.main()));
  }

  public EventSink eventsOf(Path database) {
    return eventPublisher.sinkFor(database, listeners);
  }

  /**
   * Returns the options' progress callback, which an interrupt of the calling thread cancels too.
   */
  public static Progress progress(RepairOptions options) {
    return new InterruptibleProgress(options.progress(), Thread.currentThread());
  }
}
