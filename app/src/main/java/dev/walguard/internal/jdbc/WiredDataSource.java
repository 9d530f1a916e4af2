package dev.walguard.internal.jdbc;

import dev.walguard.internal.error.RuntimeCheck;
import java.sql.SQLException;
import java.util.Properties;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteDataSource;

/**
 * Extends sqlite-jdbc's data source to open guarded connections, with the adapters and listeners of
 * one {@code WalGuard} instance.
 */
public class WiredDataSource extends SQLiteDataSource {
  private final Supplier<? extends UrlOpener> opener;
  private String url;

  public WiredDataSource(Supplier<? extends UrlOpener> opener, String url) {
    this.opener = opener;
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
    RuntimeCheck.requireOrThrow();
    Properties properties = new Properties();
    properties.putAll(getConfig().toProperties());
    // A property overrides the same option in the URL, so properties that still have their default
    // values are removed.
    properties.entrySet().removeAll(new SQLiteConfig().toProperties().entrySet());
    return opener.get().open(url, properties);
  }
}
