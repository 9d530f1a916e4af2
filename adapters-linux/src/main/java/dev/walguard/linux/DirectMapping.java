package dev.walguard.linux;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Binds the native methods of {@link LibC} and {@link Statx} to the C library through JNA's direct
 * mapping, which makes a call several times cheaper than JNA's other ways.
 *
 * <p>While the methods are bound, JNA keeps their class loader alive, and so an application could
 * not be undeployed. They are therefore unbound once nobody has used them for a second, and are
 * bound again for the next use.
 */
final class DirectMapping {
  private static final Duration LINGER = Duration.ofSeconds(1);

  private static boolean bound;
  private static volatile boolean hasStatx;
  private static int users;
  private static boolean usedLately;
  private static boolean cleanerRunning;

  private DirectMapping() {}

  /** Runs a native method. Throws a {@link LinkageError} if the methods cannot be bound. */
  static long call(LongSupplier method) {
    acquire();
    try {
      return method.getAsLong();
    } finally {
      release();
    }
  }

  /**
   * Binds the methods for the first time. JNA then leaves objects in the thread's locals, which
   * would keep its class loader alive for as long as that thread lives. So this uses a thread that
   * ends. Throws a {@link LinkageError} if the methods cannot be bound.
   */
  static void load() {
    try {
      CompletableFuture.runAsync(() -> call(() -> 0), work -> daemon(work).start()).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof LinkageError cause) {
        throw cause;
      }
      throw e;
    }
  }

  /**
   * Whether the C library has {@code statx}, which older ones lack. Known once the methods have
   * been bound.
   */
  static boolean hasStatx() {
    return hasStatx;
  }

  /** Keeps the methods bound until {@link #release} is called. */
  static synchronized void acquire() {
    if (!bound) {
      bind();
    }
    users++;
  }

  static synchronized void release() {
    usedLately = true;
    if (--users == 0 && !cleanerRunning) {
      startCleaner();
    }
  }

  private static void startCleaner() {
    try {
      daemon(DirectMapping::unbindWhenIdle).start();
      cleanerRunning = true;
    } catch (OutOfMemoryError noThreadLeft) {
      // The call has succeeded, and its result must not be lost. The next call tries again.
    }
  }

  /**
   * The library is closed at once, because JNA keeps a thread alive while any library is open. The
   * C library is never unloaded, so its functions stay valid. The option makes this instance
   * private, so that closing it affects nobody else.
   */
  private static void bind() {
    Map<String, Integer> options = Map.of("owner", System.identityHashCode(LibC.class));
    try (NativeLibrary library = NativeLibrary.getInstance("c", options)) {
      Native.register(LibC.Natives.class, library);
      bound = true;
      hasStatx = bindStatx(library);
    }
  }

  private static boolean bindStatx(NativeLibrary library) {
    try {
      Native.register(Statx.Natives.class, library);
      return true;
    } catch (UnsatisfiedLinkError e) {
      return false;
    }
  }

  private static void unbindWhenIdle() {
    do {
      LockSupport.parkNanos(LINGER.toNanos());
    } while (!tryToUnbind());
  }

  /** Unbinds the methods if they are idle. Returns false if that has to be tried again later. */
  private static synchronized boolean tryToUnbind() {
    if (users == 0 && usedLately) {
      usedLately = false;
      return false;
    }
    cleanerRunning = false;
    if (users == 0) {
      bound = false;
      unbind(LibC.Natives.class);
      unbind(Statx.Natives.class);
    }
    return true;
  }

  private static void unbind(Class<?> natives) {
    Native.unregister(natives);
    // JNA keeps these options for good, and they refer to the class. That matters if a container
    // provides JNA.
    Native.getLibraryOptions(natives).clear();
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "walguard-native");
    thread.setDaemon(true);
    return thread;
  }
}
