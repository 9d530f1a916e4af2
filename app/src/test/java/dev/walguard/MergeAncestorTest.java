package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.RescueReport;
import dev.walguard.support.Rig;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a merge keeps when the main file is checkpointed by a second generation. */
@EnabledOnOs(OS.LINUX)
class MergeAncestorTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void withoutTheAncestorAChangeBehindALongValueIsSetAside() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE letters(id INTEGER PRIMARY KEY, body TEXT, reads INTEGER); CREATE TABLE other(x); INSERT INTO letters VALUES (1, printf('%.9000c', 'x'), 10); PRAGMA journal_mode = WAL");
    try (Connection old = rig.guarded()) {
      run(old, "UPDATE letters SET reads = 11");
      rig.deleteSidecars();
      rig.outsideWrites("INSERT INTO other VALUES (1); PRAGMA wal_checkpoint(TRUNCATE)");
    }

    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);

    assertThat(
            query(
                rig.db,
                "SELECT reads FROM letters UNION ALL SELECT reads FROM walguard_conflicts_letters"))
        .containsExactly("10", "11");
  }

  @Test
  void stoppingTheProgramThatARescueNamesDoesNotCostTheMergeItsAncestor() throws Exception {
    Rig.script(
        rig.db,
        "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT); CREATE TABLE orders(code TEXT PRIMARY KEY, customer REFERENCES customers); INSERT INTO customers(name) VALUES ('ann'), ('bob'), ('cy'); PRAGMA journal_mode = WAL");
    SqlClientProcess crashed = rig.application("");
    crashed.must("UPDATE customers SET name = 'anne' WHERE id = 1");
    crashed.must("DELETE FROM customers WHERE id = 2");
    rig.deleteSidecars();
    crashed.close();
    SqlClientProcess restarted = rig.outsider();
    restarted.must("INSERT INTO orders VALUES ('c', 3)");

    assertRefused(Cause.LOCKED, rig::rescue);
    restarted.must("close");
    rig.rescue();

    assertThat(query(rig.db, "SELECT name FROM customers UNION ALL SELECT code FROM orders"))
        .containsExactly("anne", "cy", "c");
  }
}
