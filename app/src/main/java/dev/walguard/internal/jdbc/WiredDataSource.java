package dev.walguard.internal.jdbc;

import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteDataSource;

/**
 * Extends sqlite-jdbc's data source to open guarded connections, with the adapters and listeners of
 * one {@code WalGuard} instance.
 */
public class WiredDataSource extends SQLiteDataSource {
  private final ConnectionFactory connectionFactory;
  private String url;

  public WiredDataSource(ConnectionFactory connectionFactory, String url) {
    this.connectionFactory = connectionFactory;
    this.url = url;
  }

  @Override
  public final void setUrl(String url) {
    this.url = url;
  }

  @Override
  public final String getUrl() {
    return url;
  }

  @Override
  public final SQLiteConnection getConnection(@Nullable String user, @Nullable String password)
      throws SQLException {
    Properties properties = new Properties();
    properties.putAll(getConfig().toProperties());
    // A property overrides the same option in the URL, so properties that still have their default
    // values are removed.
    properties.entrySet().removeAll(new SQLiteConfig().toProperties().entrySet());
    return connectionFactory.connect(JdbcUrl.parse(url, properties));
  }
}
