package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The halt of a guarded database whose files were lost, from the moment that the loss is noticed
 * until a heal lifts it. {@link DatabaseGuard} calls it under its monitor, except for {@link
 * #isActive}.
 */
final class LossHalt {
  private record Loss(OpenGeneration files, FileLossHandler handler) {}

  private final FileLossHandler.Factory fileLossHandlerFactory;
  private final WalHealer walHealer;
  private final DatabaseFiles db;
  private final EventSink events;
  private volatile @Nullable Loss loss;
  private boolean reported;

  LossHalt(
      FileLossHandler.Factory fileLossHandlerFactory,
      WalHealer walHealer,
      DatabaseFiles db,
      EventSink events) {
    this.fileLossHandlerFactory = fileLossHandlerFactory;
    this.walHealer = walHealer;
    this.db = db;
    this.events = events;
  }

  boolean isActive() {
    return loss != null;
  }

  /** Halts and blocks checkpoints, but leaves saving for later. */
  void begin(OpenGeneration files, GenerationStatus status) throws IOException {
    loss = new Loss(files, fileLossHandlerFactory.create(db, files, status, events));
    files.blockCheckpoints();
  }

  /** Saves a deleted database for a process that only reads, without halting. */
  void saveWithoutHalting(OpenGeneration files, GenerationStatus status) {
    fileLossHandlerFactory.create(db, files, status, events).saveIfDeleted();
  }

  /**
   * Saves what it can of the lost files. A process that has only read saves no more than a deleted
   * database.
   */
  void save(boolean writable, boolean savesDeleted) {
    Loss current = loss;
    if (current != null && writable) {
      current.handler.save(savesDeleted);
    } else if (current != null && savesDeleted) {
      current.handler.saveIfDeleted();
    }
  }

  /** Returns the refusal, and announces it the first time; empty if nothing is lost. */
  Optional<Refusal> report() {
    Optional<Refusal> refusal = refusal();
    if (refusal.isPresent() && !reported) {
      reported = true;
      events.announce(Event.Type.HALTED, refusal.get());
    }
    return refusal;
  }

  Optional<Refusal> refusal() {
    return handler().map(FileLossHandler::refusal);
  }

  Optional<Refusal> reasonToStayOpen() {
    return handler().flatMap(FileLossHandler::reasonToStayOpen);
  }

  List<Path> captures() {
    return handler().map(FileLossHandler::captures).orElse(List.of());
  }

  /** Whether everything committed so far is at the path or in a capture of it. */
  boolean commitsAreSafe() throws IOException {
    Loss current = loss;
    return current == null || current.handler.commitsAreSafe();
  }

  /** Links a lost WAL back to its path. Returns the reason if an attempt was refused. */
  Optional<Refusal> heal() throws IOException {
    resumeIfHealed();
    Loss current = loss;
    if (current == null || !current.handler.isHealable() || current.files.sidecars().isEmpty()) {
      return Optional.empty();
    }
    Optional<Refusal> obstacle =
        walHealer.attempt(db, current.files, current.files.sidecars().get());
    if (obstacle.isEmpty()) {
      resume(current);
    }
    return obstacle;
  }

  /** Resumes if another process has healed the WAL. Returns whether a heal is still awaited. */
  boolean resumeIfHealed() {
    Loss current = loss;
    if (current == null || !current.handler.isHealable()) {
      return false;
    }
    BestEffort.run(
        () -> {
          if (current.files.wasHealed()) {
            resume(current);
          }
        });
    return isActive();
  }

  private void resume(Loss healed) throws IOException {
    BestEffort.run(healed.handler::removeCaptures);
    healed.files.allowCheckpoints();
    loss = null;
    reported = false;
    events.announce(
        Event.Type.HEALED,
        db.wal() + " was lost, and is back with all its commits.",
        Optional.empty());
  }

  private Optional<FileLossHandler> handler() {
    return Optional.ofNullable(loss).map(Loss::handler);
  }
}
