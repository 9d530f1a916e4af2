package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.support.Accounts;
import dev.walguard.support.Cli;
import dev.walguard.support.PrintedAdvice;
import dev.walguard.support.Rig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each cure that a halt's message names for a deleted WAL works, and is logged. */
@EnabledOnOs(OS.LINUX)
class HaltAdviceTest {
  @RegisterExtension final Rig rig = new Rig();

  private final Logger logger = Logger.getLogger("dev.walguard");
  private final List<String> warnings = new CopyOnWriteArrayList<>();

  @BeforeEach
  void createAndListen() throws SQLException {
    Accounts.create(rig.db, "WAL");
    Handler handler =
        new StreamHandler() {
          @Override
          public synchronized void publish(LogRecord record) {
            if (record.getLevel().equals(Level.WARNING)) {
              warnings.add(record.getMessage());
            }
          }
        };
    logger.addHandler(handler);
    rig.closeLater(() -> logger.removeHandler(handler));
  }

  private static String refusal(Connection connection) {
    return assertRefused(Cause.DELETED_WAL, () -> run(connection, Accounts.LATE_CHANGE))
        .getMessage();
  }

  private void assertLogged(Event.Type type) {
    assertThat(rig.events)
        .filteredOn(event -> event.type() == type)
        .isNotEmpty()
        .allMatch(event -> warnings.contains(event.message()));
  }

  private void assertCarriesOn(Connection connection) throws SQLException {
    run(connection, Accounts.LATE_CHANGE);
    connection.close();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected(Accounts.LATE_CHANGE));
  }

  @Test
  void callingHeal() throws Exception {
    Connection connection = Accounts.change(rig.guarded());
    rig.deleteSidecars();
    assertThat(refusal(connection)).contains("call heal()");

    connection.unwrap(GuardedDatabase.class).heal();

    assertCarriesOn(connection);
    assertLogged(Event.Type.HALTED);
    assertLogged(Event.Type.HEALED);
  }

  @Test
  void healingFromOutsideWhileTheApplicationRuns() throws Exception {
    Connection connection = Accounts.change(rig.guarded());
    rig.deleteSidecars();

    Cli rescue = PrintedAdvice.follow(rig, refusal(connection));

    assertThat(rescue.status()).as(rescue.toString()).isZero();
    assertCarriesOn(connection);
    assertLogged(Event.Type.HEALED);
  }

  @Test
  void restartingWhenTheLinksAreGoneToo() throws Exception {
    Connection connection = Accounts.change(rig.guarded());
    rig.deleteSidecars();
    Rig.shell("rm", "-r", rig.files().sideFolder().toString());
    assertThat(refusal(connection)).contains("restart the application").doesNotContain("heal");

    connection.close();

    assertCarriesOn(rig.guarded());
    assertLogged(Event.Type.REPLAYED);
  }

  @Test
  void rescuingOnceAnotherProgramHasWritten() throws Exception {
    String other = "INSERT INTO accounts VALUES (1000, 1, 'from another program')";
    Connection connection = Accounts.change(rig.guarded());
    rig.deleteSidecars();
    rig.outsideWrites(other);
    String message = refusal(connection);
    assertThat(message).doesNotContain("heal", "restart");
    connection.close();

    Cli rescue = PrintedAdvice.follow(rig, message);

    assertThat(rescue.status()).as(rescue.toString()).isZero();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected(other));
  }
}
