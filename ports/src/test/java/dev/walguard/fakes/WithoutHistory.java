package dev.walguard.fakes;

import dev.walguard.model.RowChange;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SideTables;
import dev.walguard.ports.fs.FolderTrees;
import dev.walguard.ports.history.Checkpointer;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.ports.history.PageLinks;
import dev.walguard.ports.history.WalCommits;
import dev.walguard.ports.store.WatchRecords;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Stands in for the ports that have no fake, because they work on SQLite's real pages. No database
 * has a history or a record of a watch, and no rows differ. Any other call is an error.
 */
final class WithoutHistory {
  private static final Class<?>[] PORTS = {
    Checkpointer.class,
    FolderTrees.class,
    HistoryFormat.class,
    HistoryRecords.class,
    HistoryStores.class,
    PageLinks.class,
    RowComparer.class,
    SideTables.class,
    WalCommits.class,
    WatchRecords.class
  };

  private WithoutHistory() {}

  static Object create() {
    return Proxy.newProxyInstance(
        WithoutHistory.class.getClassLoader(),
        PORTS,
        (proxy, method, arguments) ->
            switch (method.getDeclaringClass().getSimpleName() + "." + method.getName()) {
              case "HistoryRecords.link", "WatchRecords.read" -> Optional.empty();
              case "WatchRecords.write", "RowComparer.extract" -> null;
              case "RowComparer.comparing" -> compare(arguments[3]);
              case "Object.hashCode" -> System.identityHashCode(proxy);
              case "Object.toString" -> "WithoutHistory";
              default -> throw new AssertionError("there is no fake of " + method);
            });
  }

  @SuppressWarnings("unchecked") // The port's signature gives the type.
  private static Object compare(Object work) throws IOException {
    return ((RowComparer.Work<RowComparer.Differences, ?>) work)
        .run(
            new RowComparer.Differences() {
              @Override
              public Optional<RowComparer.Listing> list(String table, Merger.Sides sides) {
                return Optional.of(
                    new RowComparer.Listing(table, Merger.Key.NONE, List.of(), List.of()));
              }

              @Override
              public void rows(String table, long limit, Consumer<RowChange> sink) {}
            });
  }
}
