package dev.walguard.torture;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.walguard.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * One {@code walguard watch} over the databases of many stories.
 *
 * <p>It prints nothing for a round in which all is well. To know when it has looked at every
 * database, it is also given marker files before and after them. Creating or deleting a marker
 * causes an event, and the events of two markers enclose a whole round.
 */
final class WatchProcess implements AutoCloseable {
  record Event(long number, String name, String message) {}

  private record Markers(Path first, Path last) {}

  private final BlockingQueue<Markers> freeMarkers = new LinkedBlockingQueue<>();
  private final Map<Path, BlockingQueue<Event>> events = new ConcurrentHashMap<>();
  private final Collection<String> otherOutput = new ConcurrentLinkedQueue<>();
  private final ChildProcess process;

  /** Returns once it is watching. Up to {@code players} threads can wait for a round at once. */
  WatchProcess(Launcher launcher, Path folder, List<Path> databases, int players)
      throws IOException, InterruptedException {
    Deque<Path> watched = new ArrayDeque<>(databases);
    Path markerFolder = Files.createTempDirectory(folder, "markers");
    for (int i = 0; i < players; i++) {
      watched.addFirst(Files.createFile(markerFolder.resolve("first" + i)));
      watched.addLast(Files.createFile(markerFolder.resolve("last" + i)));
      freeMarkers.add(new Markers(watched.getFirst(), watched.getLast()));
    }
    List<String> arguments =
        new ArrayList<>(List.of("watch", "--check-every", "off", "--backup-every", "off"));
    watched.forEach(database -> arguments.add(database.toString()));
    process = launcher.start(Main.class, arguments);
    Thread reader = new Thread(this::sortEvents, "events of watch");
    reader.setDaemon(true);
    reader.start();
    await(watched.getLast(), "watching");
  }

  /** Waits for a round that starts after this call, and returns the database's new events. */
  List<Event> awaitRound(Path database) throws IOException, InterruptedException {
    Markers markers = freeMarkers.take();
    try {
      String first = toggle(markers.first);
      String last = toggle(markers.last);
      long start = await(markers.first, first);
      if (await(markers.last, last) < start) {
        await(markers.last, toggle(markers.last));
      }
    } finally {
      freeMarkers.add(markers);
    }
    List<Event> found = new ArrayList<>();
    eventsOf(database).drainTo(found);
    return found;
  }

  @Override
  public void close() {
    process.kill();
  }

  /** Returns the name of the event that this causes. */
  private static String toggle(Path marker) throws IOException {
    if (Files.deleteIfExists(marker)) {
      return "missing";
    }
    Files.createFile(marker);
    return "cleared";
  }

  private long await(Path marker, String name) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + ChildProcess.TIMEOUT.toNanos();
    while (process.isAlive() && System.nanoTime() < deadline) {
      Event event = eventsOf(marker).poll(1, TimeUnit.SECONDS);
      if (event != null
          && event.name.equals(name)
          && (!name.equals("cleared") || event.message.contains("missing"))) {
        return event.number;
      }
    }
    throw new IOException("watch " + (process.isAlive() ? "hangs: " : "has ended: ") + otherOutput);
  }

  private void sortEvents() {
    try {
      long number = 0;
      for (Optional<String> line; (line = process.nextLine()).isPresent(); ) {
        if (line.get().startsWith("{")) {
          JsonObject event = JsonParser.parseString(line.get()).getAsJsonObject();
          eventsOf(Path.of(event.get("database").getAsString()))
              .add(
                  new Event(
                      number++,
                      event.get("event").getAsString(),
                      event.get("message").getAsString()));
        } else {
          otherOutput.add(line.get());
        }
      }
    } catch (IOException | InterruptedException e) {
      otherOutput.add(e.toString());
    }
  }

  private BlockingQueue<Event> eventsOf(Path database) {
    return events.computeIfAbsent(database, unused -> new LinkedBlockingQueue<>());
  }
}
