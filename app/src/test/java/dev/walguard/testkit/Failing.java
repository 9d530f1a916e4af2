package dev.walguard.testkit;

import java.io.IOException;
import java.lang.reflect.Proxy;

/** Adapters that fail. */
public final class Failing {
  private Failing() {}

  /**
   * One whose every call throws. It suits a port all of whose methods declare an {@link
   * IOException}.
   */
  public static <T> T adapter(Class<T> port, IOException failure) {
    return port.cast(
        Proxy.newProxyInstance(
            port.getClassLoader(),
            new Class<?>[] {port},
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == Object.class) {
                return method.invoke(failure, arguments);
              }
              throw failure;
            }));
  }
}
