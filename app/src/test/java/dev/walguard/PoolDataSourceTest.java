package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.jdbc.WalGuardConnectionPoolDataSource;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairOptions;
import dev.walguard.support.Rig;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.PooledConnection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Uses the pooled connections as an application server's pool would. */
class PoolDataSourceTest implements ConnectionEventListener {
  @RegisterExtension final Rig rig = new Rig();
  private final List<String> events = new ArrayList<>();
  private PooledConnection pooled;

  @BeforeEach
  void open() throws SQLException {
    rig.create("WAL");
    WalGuardConnectionPoolDataSource source = new WalGuardConnectionPoolDataSource();
    source.setUrl("jdbc:sqlite:" + rig.db);
    pooled = source.getPooledConnection();
    rig.closeLater(pooled::close);
    pooled.addConnectionEventListener(this);
  }

  /** Writes through another connection, which works only if the handle's lock is gone by now. */
  @Override
  public void connectionClosed(ConnectionEvent event) {
    try {
      Rig.script(rig.db, "PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; ROLLBACK");
      events.add("closed");
    } catch (SQLException e) {
      events.add("closed while still locked");
    }
  }

  @Override
  public void connectionErrorOccurred(ConnectionEvent event) {
    events.add("error " + event.getSQLException().getSQLState());
  }

  @Test
  void aClosedHandleIsRolledBackBeforeThePoolHearsOfItAndOnlyOnce() throws Exception {
    Connection handle = pooled.getConnection();
    handle.setAutoCommit(false);
    run(handle, insertion("abandoned"));
    handle.close();
    handle.close();

    assertThat(events).containsExactly("closed");
    assertThat(handle.isClosed()).isTrue();
    assertThatThrownBy(handle::createStatement).isInstanceOf(SQLException.class);
    Connection next = pooled.getConnection();
    assertThat(next.getAutoCommit()).isTrue();
    run(next, insertion("kept"));
    assertThat(keys(rig.db)).containsExactly("base", "kept");
  }

  @Test
  void aNewHandleEndsTheEarlierOneWithoutAnEvent() throws Exception {
    Connection first = pooled.getConnection();
    run(first, "BEGIN;" + insertion("abandoned"));
    Connection second = pooled.getConnection();

    assertThat(first.isClosed()).isTrue();
    assertThat(query(second, "SELECT key FROM notes")).containsExactly("base");
    assertThat(events).isEmpty();
  }

  @Test
  void thePoolIsToldOfAConnectionThatARepairHasClosed() throws Exception {
    Connection handle = pooled.getConnection();
    handle.unwrap(GuardedDatabase.class).repair(RepairOptions.builder().headroom(0).build());

    assertThatThrownBy(handle::createStatement).isInstanceOf(SQLException.class);
    handle.close();
    assertThat(events).containsExactly("error 08003");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aHaltRefusesTheWriteAndLeavesTheConnectionInThePool() throws Exception {
    try (Connection handle = pooled.getConnection()) {
      rig.deleteSidecars();
      assertRefused(Cause.DELETED_WAL, () -> run(handle, insertion("late")));
      handle.unwrap(GuardedDatabase.class).heal();
    }
    assertThat(events).containsExactly("closed");
  }

  @Test
  void theStatementsOfAClosedHandleDoNotReachTheNextOne() throws Exception {
    Connection first = pooled.getConnection();
    Statement abandoned = first.createStatement();
    abandoned.executeQuery("SELECT key FROM notes");
    first.close();
    Rig.script(rig.db, insertion("meanwhile"));

    run(pooled.getConnection(), insertion("next"));

    assertThat(abandoned.isClosed()).isTrue();
    assertThat(keys(rig.db)).containsExactly("base", "meanwhile", "next");
  }
}
