package dev.walguard.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.WalGuard;
import dev.walguard.linux.NativeFiles;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.sqlite.io.DiskChanges;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.store.JournalDrafts;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Wraps real adapters, to fail or stop at a chosen call. */
public final class Faults {
  /** Runs before each call, with the method's name and arguments. */
  public interface Before {
    void call(String method, Object[] arguments) throws Exception;
  }

  private Faults() {}

  public static <T> T around(Class<T> port, T real, Before before) {
    return port.cast(
        java.lang.reflect.Proxy.newProxyInstance(
            port.getClassLoader(),
            new Class<?>[] {port},
            (proxy, method, arguments) -> {
              before.call(method.getName(), arguments);
              try {
                Object result = method.invoke(real, arguments);
                if (result instanceof JournalWriter.Draft draft) {
                  return around(JournalWriter.Draft.class, draft, before);
                }
                return result instanceof OpenFile file
                    ? around(OpenFile.class, file, before)
                    : result;
              } catch (java.lang.reflect.InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  /** The real adapter, with one method's answer replaced. */
  public static <T> T instead(Class<T> port, T real, String name, Object answer) {
    return port.cast(
        java.lang.reflect.Proxy.newProxyInstance(
            port.getClassLoader(),
            new Class<?>[] {port},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals(name) ? answer : method.invoke(real, arguments);
              } catch (java.lang.reflect.InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  /** Every way in which walguard changes a database's own files. */
  public static com.google.inject.Module beforeEachChange(Before before) {
    Before changes =
        (method, arguments) -> {
          if (Set.of("write", "resize", "sync", "remove", "draft", "draftCopy", "publish")
              .contains(method)) {
            before.call(method, arguments);
          }
        };
    return binder -> {
      binder
          .bind(OpenFiles.class)
          .toInstance(around(OpenFiles.class, new NativeFiles(new DiskLookup()), changes));
      binder
          .bind(PathChanges.class)
          .toInstance(around(PathChanges.class, new DiskChanges(), changes));
      binder
          .bind(JournalWriter.class)
          .toInstance(around(JournalWriter.class, new JournalDrafts(), changes));
    };
  }

  /** The same, with a run of writes counted twice: at its first, and after it. */
  public static com.google.inject.Module beforeEachStep(Before before) {
    AtomicInteger writes = new AtomicInteger();
    return beforeEachChange(
        (method, arguments) -> {
          if (writes.updateAndGet(count -> method.equals("write") ? count + 1 : 0) <= 2) {
            before.call(method, arguments);
          }
        });
  }

  /**
   * A process that repairs, and dies without any clean-up at a chosen step. It reads "file, number"
   * between tabs.
   */
  public static void main(String[] arguments) throws Exception {
    String[] order =
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine().split("\t");
    AtomicInteger left = new AtomicInteger(Integer.parseInt(order[1]));
    WalGuard walGuard =
        WalGuard.builder()
            .override(
                beforeEachStep(
                    (method, unused) -> {
                      if (left.decrementAndGet() < 0) {
                        Runtime.getRuntime().halt(9);
                      }
                    }))
            .listener(
                finished -> {
                  if (left.get() == 0) {
                    Runtime.getRuntime().halt(9);
                  }
                })
            .build();
    RepairOptions options = RepairOptions.builder().acceptLoss(true).build();
    System.out.println("ok " + walGuard.repair(Path.of(order[0]), options).outcome());
  }
}
