package dev.walguard.fakes;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.ports.store.EventLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The clock, the event log, the change notifier and the pin connections. A worker's task is run as
 * it is started.
 */
public final class FakeSystem implements Time, Workers, EventLog, FileChangeNotifier {
  private final Program program;
  private final Machine machine;

  FakeSystem(Program program) {
    this.program = program;
    this.machine = program.machine;
  }

  @Override
  public Instant now() {
    return Instant.EPOCH.plusNanos(machine.tick());
  }

  @Override
  public long nanos() {
    return machine.tick();
  }

  @Override
  public void pause(Duration duration) {
    machine.pass(duration);
  }

  @Override
  public <T> Pending<T> start(Task<T> task) {
    Task<T> outcome = outcomeOf(task);
    return new Pending<>() {
      @Override
      public T join() throws IOException {
        return outcome.call();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void append(Instant time, String event, Path database, Map<String, String> details) {
    machine.log.add(event + ": " + details.get("message"));
  }

  @Override
  public Optional<Subscription> watch(DatabaseFiles database) {
    if (!Stream.of(database.main(), database.wal(), database.shm())
        .allMatch(machine.disk::exists)) {
      return Optional.empty();
    }
    return Optional.of(
        new Subscription() {
          private List<Object> seen = signs(database);

          @Override
          public boolean hasChanged() {
            List<Object> before = Objects.requireNonNull(seen, "the subscription is closed");
            seen = signs(database);
            return !seen.equals(before);
          }

          @Override
          public void close() {
            seen = null;
          }
        });
  }

  private List<Object> signs(DatabaseFiles db) {
    return List.of(
        machine.disk.find(db.main()).map(Node::facts),
        Stream.of(db.wal(), db.shm())
            .map(
                path ->
                    machine
                        .disk
                        .find(path)
                        .map(node -> List.of(node.id, node.links, node.readable, node.writable)))
            .toList());
  }

  private static <T> Task<T> outcomeOf(Task<T> task) {
    try {
      T result = task.call();
      return () -> result;
    } catch (IOException e) {
      return () -> {
        throw e;
      };
    }
  }
}
