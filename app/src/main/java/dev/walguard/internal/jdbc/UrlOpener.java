package dev.walguard.internal.jdbc;

import java.sql.SQLException;
import java.util.Properties;

/** Opens a guarded connection to a JDBC URL, and carries out all of the URL's options. */
public interface UrlOpener {
  GuardedConnection open(String url, Properties properties) throws SQLException;
}
