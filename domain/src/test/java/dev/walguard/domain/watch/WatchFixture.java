package dev.walguard.domain.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A database, with the means to start a watcher on it and to read what the watcher reports. */
abstract class WatchFixture extends RetiredWalFixture {
  static final long MINUTE = 60_000;
  static final long HOUR = 60 * MINUTE;

  final List<Watcher.Notice> notices = new ArrayList<>();

  /** The latest message of each event. */
  final Map<String, String> messages = new HashMap<>();

  final FileReferences references = new FileReferences(world.machine);
  boolean stopping;
  boolean heals;
  boolean savesDeleted = true;
  long largeWal = Long.MAX_VALUE;
  long lowSpace;
  Watcher.Notice last;

  /** Zero is never. */
  Watcher watcher(long checkMillis, long backupMillis) throws IOException {
    Progress stop =
        new Progress() {
          @Override
          public void update(String stage, long done, long total) {}

          @Override
          public boolean cancelled() {
            return stopping;
          }
        };
    return app.get(Watcher.Factory.class)
        .create(
            db,
            new Watcher.Settings(
                every(checkMillis),
                every(backupMillis),
                RepairOptions.defaults(),
                largeWal,
                lowSpace,
                heals,
                savesDeleted),
            stop,
            notice -> {
              notices.add(notice);
              messages.put(notice.event(), notice.message());
            });
  }

  private static Optional<Duration> every(long millis) {
    return millis == 0 ? Optional.empty() : Optional.of(Duration.ofMillis(millis));
  }

  /** Since this was last asked. */
  void assertReported(String... events) {
    assertThat(notices).extracting(Watcher.Notice::event).containsExactly(events);
    notices.forEach(notice -> last = notice);
    notices.clear();
  }

  void assertRound(Watcher watcher, boolean held, String... events) {
    assertThat(watcher.runRound()).as("a deleted WAL is held").isEqualTo(held);
    assertReported(events);
  }

  void assertWorkAfter(long millis, Watcher watcher, String... events) {
    pass(millis);
    watcher.runScheduledJobs();
    assertReported(events);
  }

  /** A watcher that can keep deleted files readable, and has run its first round. */
  Watcher started() throws IOException {
    references.offerTo(app.program);
    Watcher watcher = watcher(0, 0);
    assertRound(watcher, false);
    return watcher;
  }

  /** Runs a round, and returns the events since they were last asked for. */
  List<String> round(Watcher watcher) {
    watcher.runRound();
    List<String> events = notices.stream().map(Watcher.Notice::event).toList();
    notices.clear();
    return events;
  }

  List<SidecarLinkStore.LinkPair> links() throws IOException {
    return other.port(SidecarLinkStore.class).list(db);
  }

  void copyOver() throws IOException {
    disk.write(db.main(), backup());
  }
}
