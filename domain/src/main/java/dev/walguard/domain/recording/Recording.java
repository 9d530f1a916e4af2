package dev.walguard.domain.recording;

import dev.walguard.domain.event.EventSink;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.runtime.Workers;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Runs a {@link Recorder} in the background until it is closed. Any thread may call its methods.
 */
public final class Recording implements AutoCloseable {
  /** The {@code wal_autocheckpoint} for a recorded database's guarded connections. */
  public static final int AUTOCHECKPOINT_FRAMES = WalCheckpoints.GUARDED_AUTOCHECKPOINT_FRAMES;

  private static final Duration BETWEEN_STEPS = Duration.ofMillis(20);

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    Recording start(RecordedDatabase database);
  }

  private final Workers workers;
  private final Time time;
  private final WriteGate gate;
  private final Recorder recorder;
  private final ReentrantLock turn = new ReentrantLock(/* fair= */ true);

  /** Events wait here until no lock is held, because a listener may close the database. */
  private final Queue<Runnable> events = new ConcurrentLinkedQueue<>();

  /** Guarded by {@link #turn}. */
  private int suspensions;

  private volatile boolean closed;

  /**
   * When this returns, no later commit can be missed, provided that the database could be attached.
   */
  public Recording(
      Recorder.Factory recorderFactory, Workers workers, Time time, RecordedDatabase database) {
    this.workers = workers;
    this.time = time;
    this.gate = new WriteGate(time);
    EventSink deferred =
        (type, cause, message, location) ->
            events.add(() -> database.events().announce(type, cause, message, location));
    this.recorder =
        recorderFactory.create(
            new RecordedDatabase(database.db(), database.settings(), database.host(), deferred),
            gate);
    attachNow();
    workers.start(this::run);
  }

  public WriteGate gate() {
    return gate;
  }

  /**
   * How long the oldest recorded commit has waited for the store, or for how long nothing could be
   * recorded.
   */
  public Duration lag() {
    return recorder.lag();
  }

  /** Called when the database may have entered WAL mode. */
  public void attachNow() {
    inTurn(() -> unlessSuspended(recorder::attachNow));
  }

  /** Records the commits so far, and copies them to the main file. */
  public void checkpoint() {
    inTurn(() -> unlessSuspended(recorder::checkpoint));
  }

  /** Records the commits so far, and waits for the store to take them. */
  public void flush() {
    inTurn(() -> unlessSuspended(recorder::flush));
  }

  /**
   * Lets go of the database until {@link #resume}, so that a connection can leave WAL mode or lock
   * it exclusively.
   */
  public void suspend() {
    inTurn(
        () -> {
          unlessSuspended(recorder::leave);
          suspensions++;
        });
  }

  public void resume() {
    inTurn(
        () -> {
          suspensions--;
          unlessSuspended(recorder::attachNow);
        });
  }

  /**
   * Records the remaining commits, waits for the store to take them unless it fails, and lets go of
   * the database.
   */
  @Override
  public void close() {
    inTurn(
        () -> {
          closed = true;
          recorder.stop();
        });
    publishEvents();
  }

  private void unlessSuspended(Runnable work) {
    if (suspensions == 0) {
      work.run();
    }
  }

  /**
   * The work runs on another thread, because an interrupt of the caller's would make file
   * operations fail.
   */
  private void inTurn(Runnable work) {
    workers
        .start(
            () -> {
              turn.lock();
              try {
                if (!closed) {
                  work.run();
                }
                return true;
              } finally {
                turn.unlock();
              }
            })
        .close();
  }

  private boolean run() {
    while (!closed) {
      boolean more;
      turn.lock();
      try {
        more = !closed && suspensions == 0 && recorder.step();
      } finally {
        turn.unlock();
      }
      publishEvents();
      if (!more) {
        time.pause(BETWEEN_STEPS);
      }
    }
    return true;
  }

  private void publishEvents() {
    for (Runnable event = events.poll(); event != null; event = events.poll()) {
      event.run();
    }
  }
}
