package dev.walguard.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is said about the processes that walguard cannot see. */
@EnabledOnOs(OS.LINUX)
class HiddenProcessesTest {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aProcessThatCannotBeInspectedIsNotedOnlyIfItMayHoldTheDatabase(String mode)
      throws Exception {
    assumeTrue(
        "root".equals(System.getProperty("user.name")),
        "only root can hide a process from its own user");
    rig.create(mode);
    SqlClientProcess hidden = rig.client();
    assertThat(unprivileged("doctor")).contains("healthy").doesNotContain("inspect");
    // An idle rollback-journal connection has no lock, so the list of holders stays in doubt.
    assertThat(unprivileged("holders").contains("Could not inspect"))
        .isEqualTo(mode.equals("DELETE"));

    SqlClientProcess visible = rig.client(Rig.unprivileged());
    read(visible);
    assertThat(unprivileged("doctor")).contains("pid " + visible.pid()).doesNotContain("inspect");

    read(hidden);
    assertThat(unprivileged("doctor")).contains("Could not inspect");
  }

  @Test
  void noHoldersInsideAPidNamespaceComesWithANote() throws Exception {
    assumeTrue(
        Rig.succeeds("unshare", "-rpf", "--mount-proc", "true"),
        "pid namespaces are not allowed here");
    rig.create("DELETE");
    rig.outsider().must(Rig.insertion("held"));

    Cli holders = Cli.run(rig, new String[] {"unshare", "-rpf", "--mount-proc"}, "holders", rig.db);

    assertThat(holders.out()).contains("no holders seen", "pid namespace");
  }

  private void read(SqlClientProcess process) throws IOException {
    process.must("jdbc:sqlite:" + rig.db);
    process.must("BEGIN");
    process.must("SELECT key FROM notes");
  }

  private String unprivileged(String verb) throws IOException {
    return Cli.run(rig, Rig.unprivileged(), verb, rig.db).out();
  }
}
