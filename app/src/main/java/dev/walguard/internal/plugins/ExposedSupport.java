package dev.walguard.internal.plugins;

import dev.walguard.internal.jdbc.JdbcUrl;
import java.util.List;

/**
 * Tells Exposed, the Kotlin SQL library, that {@code jdbc:walguard:} URLs have SQLite's dialect.
 * Exposed has no plugins, but it loads the driver class before it looks the dialect up.
 */
public final class ExposedSupport {
  /** Exposed's {@code Database} class from version 1.0 on, and before. */
  private static final List<String> DATABASE_CLASSES =
      List.of("org.jetbrains.exposed.v1.jdbc.Database", "org.jetbrains.exposed.sql.Database");

  private ExposedSupport() {}

  /** Registers the driver with Exposed, if the application has that. */
  public static void register() {
    for (String name : DATABASE_CLASSES) {
      try {
        Object companion = Class.forName(name).getField("Companion").get(null);
        companion
            .getClass()
            .getMethod("registerJdbcDriver", String.class, String.class, String.class)
            .invoke(companion, JdbcUrl.WALGUARD, JdbcUrl.DRIVER_CLASS, "sqlite");
      } catch (ClassNotFoundException e) {
        // The application does not use this version of Exposed.
      } catch (ReflectiveOperationException | LinkageError e) {
        System.getLogger("dev.walguard")
            .log(System.Logger.Level.DEBUG, "Exposed did not accept the driver", e);
      }
    }
  }
}
