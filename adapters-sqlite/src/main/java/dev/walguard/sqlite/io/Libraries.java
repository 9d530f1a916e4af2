package dev.walguard.sqlite.io;

import com.google.gson.JsonArray;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.sqlite.SQLiteJDBCLoader;

/** Reports which sqlite-jdbc and Gson the application has put on the class path. */
public final class Libraries {
  private static final String GSON_VERSION_FILE =
      "/META-INF/maven/com.google.code.gson/gson/pom.properties";
  private static final String UNKNOWN = "unknown";

  private Libraries() {}

  /** Returns sqlite-jdbc's version, such as {@code 3.45.3.0}, or {@code unknown}. */
  public static String sqliteJdbcVersion() {
    return SQLiteJDBCLoader.getVersion();
  }

  /** Returns Gson's version, or {@code unknown} if it was repackaged without that record. */
  public static String gsonVersion() {
    Properties properties = new Properties();
    try (InputStream in = JsonArray.class.getResourceAsStream(GSON_VERSION_FILE)) {
      if (in != null) {
        properties.load(in);
      }
    } catch (IOException e) {
      return UNKNOWN;
    }
    return properties.getProperty("version", UNKNOWN);
  }

  /** Whether Gson has what the side folder's records need, which came with version 2.10. */
  public static boolean gsonCanReadRecords() {
    return hasMethod(JsonArray.class, "asList");
  }

  /** Whether the class has a public method with this name and these parameters. */
  public static boolean hasMethod(Class<?> type, String name, Class<?>... parameters) {
    try {
      return type.getMethod(name, parameters) != null;
    } catch (NoSuchMethodException e) {
      return false;
    }
  }
}
