package dev.walguard.packaging;

import dev.walguard.GuardedDatabase;
import dev.walguard.WalGuard;
import dev.walguard.jdbc.WalGuardDriver;
import dev.walguard.model.RepairOptions;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;

/**
 * A small application for the tests of packaging. It writes through the driver and through the API,
 * and prints what it reads back, or the message of the exception that stopped it.
 */
public final class Embedder {
  private Embedder() {}

  public static void main(String[] arguments) {
    try {
      System.out.println(use(Path.of(arguments[0])));
    } catch (SQLException e) {
      System.out.println(e.getMessage());
    }
  }

  public static String use(Path file) throws SQLException {
    for (int i = 0; i < 2; i++) {
      try (Connection connection =
          new WalGuardDriver().connect("jdbc:walguard:" + file + "?journal_mode=WAL", null)) {
        connection.createStatement().executeUpdate("CREATE TABLE IF NOT EXISTS notes(body)");
        PreparedStatement insert = connection.prepareStatement("INSERT INTO notes VALUES ('text')");
        for (int row = 0; row < 50; row++) {
          insert.executeUpdate();
        }
      }
    }
    WalGuard walGuard = WalGuard.create();
    walGuard.backup(file, RepairOptions.builder().headroom(0).build());
    walGuard.restore(file, RepairOptions.builder().headroom(0).build());
    try (GuardedDatabase db = walGuard.open(file)) {
      return "rows: "
          + db.read(
              tx -> tx.createStatement().executeQuery("SELECT count(*) FROM notes").getInt(1));
    }
  }

  /**
   * Does what a servlet container does for every JDBC driver of an application that it undeploys.
   */
  public static void deregisterDrivers() throws SQLException {
    for (Driver driver : Collections.list(DriverManager.getDrivers())) {
      DriverManager.deregisterDriver(driver);
    }
  }
}
