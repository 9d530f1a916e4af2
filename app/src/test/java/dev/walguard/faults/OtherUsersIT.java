package dev.walguard.faults;

import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.cli.Main;
import dev.walguard.cli.drill.SqlClient;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The jar, run by an ordinary user in a folder that all may write to, beside root's files. */
@EnabledOnOs(OS.LINUX)
@Slow
class OtherUsersIT {
  private static final int USER = 54321;
  private static final String[] AS_USER = {
    "setpriv", "--reuid=" + USER, "--regid=" + USER, "--clear-groups"
  };

  @RegisterExtension final Rig rig = new Rig();
  private Path jar;
  private Path own;

  @BeforeEach
  void share() throws IOException {
    jar = Files.copy(Path.of("target/walguard.jar"), rig.root.resolve("walguard.jar"));
    own = Files.createDirectory(rig.root.resolve("own"));
    assumeTrue(
        Rig.succeeds("chown", USER + ":" + USER, own.toString()), "only root can be two users");
    shell("chmod", "755", rig.root.toString(), jar.toString());
    shell("chmod", "1777", rig.folder.toString());
    assumeTrue(
        Rig.succeeds(
            Stream.concat(
                    Stream.of(AS_USER), Stream.of(java(Main.class).command().get(0), "-version"))
                .toArray(String[]::new)),
        "the JDK is root's own");
  }

  private ProcessBuilder java(Class<?> main) {
    ProcessBuilder launch = SqlClientProcess.java(own, main).directory(own.toFile());
    launch.command().set(launch.command().indexOf("-cp") + 1, jar.toString());
    return launch;
  }

  private Cli asUser(Object... arguments) throws IOException {
    ProcessBuilder launch = java(Main.class);
    launch.command().addAll(0, List.of(AS_USER));
    Stream.of(arguments).map(String::valueOf).forEach(launch.command()::add);
    return Cli.of(launch, rig.root);
  }

  private void giveToUser() throws IOException {
    shell("sh", "-c", "chown -R " + USER + ":" + USER + " \"$0\"*", rig.db.toString());
  }

  @ParameterizedTest
  @EnumSource(names = {"REPAIR", "RESTORE", "RESCUE"})
  void aJobIsRefusedOnRootsDatabaseAndDoneOnTheUsersOwn(Emergency emergency) throws Exception {
    emergency.stage(rig.walGuard(), rig.db);
    String verb = emergency.name().toLowerCase(Locale.ROOT);
    Map<String, String> before = rig.snapshot();

    Cli refused = asUser(verb, rig.db);
    assertThat(refused.status()).as(refused.toString()).isEqualTo(3);
    assertThat(refused.err()).contains("[read_only]", "belongs to root");
    assertThat(rig.snapshot()).isEqualTo(before);

    giveToUser();
    Cli done = asUser(verb, rig.db);
    assertThat(done.out()).as(done.toString()).isNotEmpty().doesNotContain("Could not inspect");
    assertThat(emergency.isDone(rig.db, rig.root)).isTrue();
  }

  @Test
  void whatRootLeavesInTheSideFolderIsTheUsersToUndo() throws Exception {
    Emergency.REPAIR.stage(rig.walGuard(), rig.db);
    giveToUser();
    Emergency.REPAIR.prepare(rig.walGuard(), rig.db).run();

    assertThat(asUser("undo", rig.db).status()).isZero();
    assertThat(Emergency.REPAIR.isDone(rig.db, rig.root)).isFalse();
  }

  @Test
  void aWalThatRootHoldsIsNotTakenForNoneAtAll() throws Exception {
    rig.create("WAL");
    giveToUser();
    rig.outsider().must(insertion("held"));
    rig.deleteSidecars();

    Cli rescue = asUser("rescue", rig.db);

    assertThat(rescue.status()).isEqualTo(3);
    assertThat(rescue.err()).contains("[deleted_wal]", "as root");
  }

  @Test
  void aCaptureIntoRootsSideFolderKeepsTheConnectionOpenUntilItCanBeMade() throws Exception {
    rig.create("WAL");
    giveToUser();
    Files.createDirectory(rig.files().sideFolder());
    SqlClientProcess application = rig.start(java(SqlClient.class), AS_USER);
    application.must("jdbc:walguard:" + rig.db);
    application.must(insertion("kept"));
    rig.deleteSidecars();

    assertThat(application.ask("close")).contains("could not be saved", "permission denied");
    giveToUser();
    application.must("close");
    application.exit();

    rig.rescue();
    assertThat(keys(rig.db)).containsExactly("base", "kept");
  }
}
