package dev.walguard.history;

import com.google.inject.Binder;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.sqlite.store.HistoryDestinations;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** The real folder stores, with a switch that makes their writes fail. */
final class BreakableStores implements HistoryStores, com.google.inject.Module {
  volatile boolean broken;

  /** Whether a write that fails takes effect all the same, as when its answer is lost. */
  volatile boolean answersAreLost;

  @Override
  public void configure(Binder binder) {
    binder.bind(HistoryStores.class).toInstance(this);
  }

  @Override
  public HistoryStore open(String destination, Ownership ownership) throws IOException {
    HistoryStore real = new HistoryDestinations().open(destination, ownership);
    return (HistoryStore)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {HistoryStore.class},
            (proxy, method, arguments) -> {
              boolean fails = broken && method.getName().equals("create");
              try {
                Object result = fails && !answersAreLost ? null : method.invoke(real, arguments);
                if (fails) {
                  throw new IOException("the store is down");
                }
                return result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
