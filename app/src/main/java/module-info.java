/** walguard's Java API and JDBC driver, which keep SQLite databases whole. */
module dev.walguard {
  requires transitive dev.walguard.ports;
  requires transitive java.sql;
  requires transitive org.xerial.sqlitejdbc;
  requires transitive com.google.guice;
  requires dev.walguard.domain;
  requires dev.walguard.darwin;
  requires dev.walguard.linux;
  requires dev.walguard.sqlite;
  requires dev.walguard.windows;
  requires com.google.common;
  requires com.google.gson;
  // Guice is an automatic module, and so cannot require this one itself.
  requires jakarta.inject;
  requires static info.picocli;
  requires static me.tongfei.progressbar;
  requires static org.immutables.value.annotations;
  requires static org.jspecify;

  exports dev.walguard;
  exports dev.walguard.jdbc;
  exports dev.walguard.sessions;

  opens dev.walguard.cli to
      info.picocli;

  provides java.sql.Driver with
      dev.walguard.jdbc.WalGuardDriver;
}
