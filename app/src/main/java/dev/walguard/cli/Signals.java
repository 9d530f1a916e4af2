package dev.walguard.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Turns the first Ctrl-C or SIGTERM into a request to stop, so that the work can tidy up and the
 * command can exit with its own status. The second ends the process.
 */
final class Signals {
  private static final CountDownLatch STOP = new CountDownLatch(1);
  private static final AtomicLong FIRST_SIGNAL_NANOS = new AtomicLong();
  private static final Duration DUPLICATE_SIGNAL_WINDOW = Duration.ofSeconds(1);
  private static final int EXIT_INTERRUPTED = 130;

  private Signals() {}

  /** The JDK has signals only in a class that the compiler will not let be named. */
  static void listen() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object stop =
          java.lang.reflect.Proxy.newProxyInstance(
              Signals.class.getClassLoader(),
              new Class<?>[] {handler},
              (proxy, method, arguments) -> {
                // The timeout command sends its one signal twice.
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
      // A signal then ends the process at once, which every job is built to survive.
    }
  }

  static boolean stopRequested() {
    return STOP.getCount() == 0;
  }

  /** Says whether a stop was asked for within that time. */
  static boolean awaitStop(Duration time) {
    return Uninterruptibles.awaitUninterruptibly(STOP, time);
  }
}
