package dev.walguard.history;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.walguard.WalGuardException;
import dev.walguard.model.Event;
import dev.walguard.model.HistoryCheck;
import dev.walguard.model.HistoryCommit;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.ImmutableHistoryOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.support.Ledger;
import dev.walguard.support.Rig;
import dev.walguard.support.WatchRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A ledger in a database, and a folder for its history. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
abstract class HistoryFixture {
  @RegisterExtension final Rig rig = new Rig();
  final Ledger ledger = new Ledger(1);
  private int outputs;

  Path destination() {
    return rig.root.resolve("history");
  }

  String urlOptions() {
    return "?history=" + destination();
  }

  /** Opens a connection that records, and returns once the history has the present state. */
  Connection recording(String moreOptions) throws Exception {
    rig.events.clear();
    Connection connection = rig.guarded(urlOptions() + moreOptions);
    awaitEvent(Event.Type.FOLLOWING);
    return connection;
  }

  /** Records this many transactions, and closes. */
  void record(int transactions) throws Exception {
    try (Connection connection = recording("")) {
      ledger.work(Ledger.on(connection), transactions);
    }
  }

  WatchRun watch(String... flags) throws IOException {
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                rig.db,
                "--history",
                destination(),
                "--check-every",
                "off",
                "--backup-every",
                "off"));
    arguments.addAll(List.of(flags));
    WatchRun watch = new WatchRun(rig, arguments.toArray());
    watch.await("following");
    return watch;
  }

  ImmutableHistoryOptions.Builder options() {
    return HistoryOptions.builder().destination(destination().toString()).limit(Integer.MAX_VALUE);
  }

  /** The commits, the oldest first. */
  List<HistoryCommit> commits() throws SQLException {
    return Lists.reverse(rig.walGuard().history(rig.db, options().build()).commits());
  }

  long lastCommit() throws SQLException {
    return Iterables.getLast(commits()).id();
  }

  Path restored(HistoryOptions options) throws SQLException {
    Path output = rig.root.resolve("restored" + ++outputs + ".db");
    rig.walGuard().restoreFromHistory(rig.db, options, output, RepairOptions.defaults());
    return output;
  }

  Path restored(long commit) throws SQLException {
    return restored(options().commit(commit).build());
  }

  Path restoredLatest() throws SQLException {
    return restored(options().build());
  }

  HistoryCheck verify() throws SQLException {
    return rig.walGuard().verifyHistory(rig.db, options().build(), RepairOptions.defaults());
  }

  List<Path> storedFiles() throws IOException {
    try (Stream<Path> tree = Files.walk(destination())) {
      return tree.filter(Files::isRegularFile).sorted().toList();
    }
  }

  void awaitEvent(Event.Type type) throws Exception {
    await(() -> rig.eventTypes().contains(type));
  }

  /** Waits until another thread or process has recorded all that the ledger has committed. */
  void awaitRecorded() throws Exception {
    await(
        () -> {
          try {
            return Rig.query(restoredLatest(), "SELECT n FROM clock")
                .equals(List.of(Integer.toString(ledger.clock())));
          } catch (WalGuardException notYet) {
            return false;
          }
        });
  }

  /** The test's timeout ends the wait if the condition never holds. */
  static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(50);
    }
  }
}
