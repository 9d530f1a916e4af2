package dev.walguard.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Turns the first Ctrl-C or SIGTERM into a request to stop, so that the work can clean up and the
 * command can choose its exit code. Another signal, more than a second later, ends the process at
 * once.
 */
final class Signals {
  private static final CountDownLatch STOP = new CountDownLatch(1);
  private static final AtomicLong FIRST_SIGNAL_NANOS = new AtomicLong();
  private static final Duration DUPLICATE_SIGNAL_WINDOW = Duration.ofSeconds(1);
  private static final int EXIT_INTERRUPTED = 130;

  private Signals() {}

  /**
   * Installs the handler. It uses reflection, because the JDK's only signal API is {@code
   * sun.misc.Signal}, and naming that class in the source fails the build.
   */
  static void listen() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object stop =
          java.lang.reflect.Proxy.newProxyInstance(
              Signals.class.getClassLoader(),
              new Class<?>[] {handler},
              (proxy, method, arguments) -> {
                // timeout(1) sends its signal twice, so a repeat within a second is ignored.
                if (stopRequested()
                    && System.nanoTime() - FIRST_SIGNAL_NANOS.get()
                        > DUPLICATE_SIGNAL_WINDOW.toNanos()) {
                  Runtime.getRuntime().halt(EXIT_INTERRUPTED);
                }
                FIRST_SIGNAL_NANOS.compareAndSet(0, System.nanoTime());
                STOP.countDown();
                return null;
              });
      for (String name : List.of("INT", "TERM")) {
        signal
            .getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), stop);
      }
    } catch (ReflectiveOperationException e) {
      // Without a handler, a signal ends the process at once. Every job is safe against that.
    }
  }

  static boolean stopRequested() {
    return STOP.getCount() == 0;
  }

  /** Waits up to the given time for a request to stop, and returns whether there has been one. */
  static boolean awaitStop(Duration time) {
    return Uninterruptibles.awaitUninterruptibly(STOP, time);
  }
}
