package dev.walguard;

import static dev.walguard.support.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairOptions;
import dev.walguard.support.Damage;
import dev.walguard.support.Faults;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class InPlaceInstallerTest extends DamagedShop {
  @Test
  void aDiskThatFillsAtAnyChangeLosesNothing() throws Exception {
    stage("DELETE");
    for (int step = 0; ; step += 1 + step / 6) {
      AtomicInteger left = new AtomicInteger(step);
      WalGuard filling =
          rig.builder()
              .override(
                  Faults.beforeEachChange(
                      (method, arguments) -> {
                        if (left.getAndDecrement() == 0) {
                          throw new IOException("No space left on device");
                        }
                      }))
              .build();
      try {
        filling.repair(rig.db, DEFAULTS);
        assertThat(step).isGreaterThan(10);
        break;
      } catch (WalGuardException e) {
        assertThat(e.cause()).isEqualTo(Cause.DISK_FULL);
        assertUnchanged();
      }
    }
    assertThat(Shop.content(rig.db)).isEqualTo(truth);
  }

  @ParameterizedTest
  @ValueSource(strings = {"repair", "header", "undo"})
  void aKillAtAnyChangeLeavesTheOldContentOrTheNewAndTheNextRunClearsUp(String what)
      throws Exception {
    stage(what.equals("header") ? "DELETE" : "WAL");
    if (what.equals("header")) {
      Damage.write(rig.db, 0, new byte[16]);
    }
    byte[] old = asSqliteLeavesIt();
    if (what.equals("undo")) {
      rig.walGuard().repair(rig.db, DEFAULTS);
    }
    Set<Boolean> outcomes = new HashSet<>();
    // A JVM for each step takes long, and a copy taken at that step is what the kill would leave.
    for (Path moment : copiesAtEachChange(what)) {
      putBack(moment);
      outcomes.add(isOldAndThenRepaired(old, moment.getFileName().toString()));
    }
    assertThat(outcomes).containsExactlyInAnyOrder(true, false);
  }

  @Test
  void aProcessThatIsReallyKilledLeavesTheSame() throws Exception {
    stage("WAL");
    byte[] old = asSqliteLeavesIt();
    Path saved = rig.root.resolve("saved");
    Rig.shell("cp", "-a", rig.folder.toString(), saved.toString());
    Set<Boolean> outcomes = new HashSet<>();
    for (int step = copiesAtEachChange("repair").size() - 1; step >= 0; step -= 4) {
      putBack(saved);
      killRepairAt(step);
      outcomes.add(isOldAndThenRepaired(old, "step " + step));
    }
    assertThat(outcomes).containsExactlyInAnyOrder(true, false);
  }

  /** Says which content a kill has left, and checks that the next run finishes the work. */
  private boolean isOldAndThenRepaired(byte[] old, String moment) throws Exception {
    boolean isOld = Arrays.equals(asSqliteLeavesIt(), old);
    if (!isOld) {
      assertThat(Shop.content(copy())).as(moment).isEqualTo(truth);
    }
    rig.walGuard().repair(rig.db, DEFAULTS);
    assertThat(Shop.content(rig.db)).as(moment).isEqualTo(truth);
    assertThat(rig.files().sideFolder().resolve("scratch")).doesNotExist();
    return isOld;
  }

  private void killRepairAt(int step) throws IOException {
    try (SqlClientProcess process = rig.start(Jvm.launch(rig.root, Faults.class))) {
      assertThatThrownBy(() -> process.must(rig.db + "\t" + step)).isInstanceOf(EOFException.class);
    }
  }

  /** The main file of a copy, once SQLite has rolled back or checkpointed what lies beside it. */
  private byte[] asSqliteLeavesIt() throws IOException {
    Path copy = copy();
    try {
      query(copy, "PRAGMA schema_version");
    } catch (SQLException e) {
      assertThat(e.getMessage()).contains("SQLITE_NOTADB");
    }
    return Files.readAllBytes(copy);
  }

  private void putBack(Path copy) throws IOException {
    Rig.shell(
        "sh", "-c", "rm -r \"$1\" && cp -a \"$0\" \"$1\"", copy.toString(), rig.folder.toString());
  }

  private List<Path> copiesAtEachChange(String what) throws Exception {
    List<Path> copies = new ArrayList<>();
    Faults.Before copy =
        (method, unused) -> {
          copies.add(rig.root.resolve("moment-" + copies.size()));
          Rig.shell("cp", "-a", rig.folder.toString(), copies.get(copies.size() - 1).toString());
        };
    WalGuard walGuard = rig.builder().override(Faults.beforeEachStep(copy)).build();
    RepairOptions options = RepairOptions.builder().acceptLoss(true).build();
    if (what.equals("undo")) {
      walGuard.undo(rig.db, options);
    } else {
      walGuard.repair(rig.db, options);
    }
    copy.call("the end", null);
    return copies;
  }
}
