package dev.walguard.packaging;

import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Deploys and undeploys {@code Embedder} as a servlet container would, and prints whether its class
 * loader was then collected. It runs from its source file, so that it has nothing else of walguard.
 */
public final class Container {
  /** JNA's own thread ends 30 seconds after its last work. */
  private static final Duration LIMIT = Duration.ofSeconds(90);

  private Container() {}

  public static void main(String[] arguments) throws Exception {
    WeakReference<ClassLoader> loader = deployAndUndeploy(arguments[0], Path.of(arguments[1]));
    // Java 17 keeps the class of the last record whose methods it linked, until it links another's.
    record Unrelated(Object value, String text, long number, int count, boolean flag) {}
    Unrelated unrelated = new Unrelated(1, "", 1, 1, true);
    System.err.println(unrelated + " " + unrelated.hashCode() + " " + unrelated.equals(null));
    for (long start = System.nanoTime();
        loader.get() != null && System.nanoTime() - start < LIMIT.toNanos();
        Thread.sleep(1000)) {
      System.gc();
    }
    System.out.println("collected: " + (loader.get() == null));
    int instances = 0;
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      if (Files.isSymbolicLink(descriptor.toPath())
          && Files.readSymbolicLink(descriptor.toPath()).toString().contains("inotify")) {
        instances++;
      }
    }
    System.out.println("inotify instances: " + instances);
    Thread.getAllStackTraces().keySet().forEach(System.err::println);
  }

  private static WeakReference<ClassLoader> deployAndUndeploy(String classPath, Path database)
      throws Exception {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    // The loader is left open, because the threads that are ending may still have to load a class.
    URLClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    Class<?> application = loader.loadClass("dev.walguard.packaging.Embedder");
    System.out.println(application.getMethod("use", Path.class).invoke(null, database));
    application.getMethod("deregisterDrivers").invoke(null);
    return new WeakReference<>(loader);
  }
}
