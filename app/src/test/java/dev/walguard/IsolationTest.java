package dev.walguard;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static dev.walguard.support.Rig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.walguard.cli.drill.DrillDatabase;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.internal.Home;
import dev.walguard.model.Cause;
import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Children;
import dev.walguard.testkit.IsolatedHome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

@EnabledOnOs({OS.LINUX, OS.MAC})
@org.junit.jupiter.api.extension.ExtendWith(IsolatedHome.class)
class IsolationTest {
  private static final Path AT_CLASS_LOADING = Home.resolve();

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void evenAStaticInitialiserSeesTheIsolatedHome() {
    assertThat(AT_CLASS_LOADING).isEqualTo(IsolatedHome.path());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "ROOT/real",
        "ROOT/real/inside/new",
        "ROOT/link/new",
        "../real",
        "../data/../link"
      })
  void aChildWhoseHomeLeadsIntoTheRealOneIsNotStarted(String home) throws Exception {
    Path real = Files.createDirectory(rig.root.resolve("real"));
    Files.createSymbolicLink(rig.root.resolve("link"), real);
    ProcessBuilder launch = Children.command("true").directory(rig.folder.toFile());
    launch.environment().put(Home.VARIABLE, home.replace("ROOT", rig.root.toString()));
    assertThatThrownBy(() -> Children.check(launch, List.of(real)))
        .isInstanceOf(IllegalArgumentException.class);
    launch.environment().put(Home.VARIABLE, real + "-sibling");
    Children.check(launch, List.of(real));
  }

  @Test
  void aLaunchThatMerelyInheritsItsEnvironmentIsNotStarted() {
    assertThatThrownBy(() -> Children.start(new ProcessBuilder("true")))
        .isInstanceOf(IllegalArgumentException.class);
  }

  /** These children are only asked, and have their variables changed after the check. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "WALGUARD_HOME=relative/home",
        "HOME=/elsewhere",
        "XDG_STATE_HOME=/state",
        "HOME="
      })
  void aRealChildResolvesWhatItsParentBelieves(String setting) throws Exception {
    ProcessBuilder believed = new ProcessBuilder().directory(rig.folder.toFile());
    believed.environment().clear();
    believed.environment().put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    ProcessBuilder launch =
        SqlClientProcess.java(rig.root, SaysItsHome.class).directory(rig.folder.toFile());
    launch.command().addAll(0, List.of("env", "-i", setting));
    assertThat(Cli.of(launch, rig.root).out().strip())
        .isEqualTo(Children.homeOf(believed).toString());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNestedRunLeavesABusyRealHomeAloneAndIsCaughtWithoutItsIsolation(boolean isolated)
      throws Exception {
    Path standIn = Files.createDirectory(rig.root.resolve("real"));
    Process writer =
        Children.start(
            Children.command("sh", "-c", "while sleep 0.02; do date >> busy; done")
                .directory(standIn.toFile()));
    rig.closeLater(() -> writer.destroyForcibly().waitFor());
    ProcessBuilder launch =
        SqlClientProcess.java(rig.root, NestedRun.class, "-Disolated=" + isolated);
    launch.environment().put(Home.VARIABLE, standIn.toString());

    assertThat(Cli.of(launch, rig.root).out().strip()).isEqualTo("1 passed");

    assertThat(standIn.toFile().list())
        .containsExactlyInAnyOrder(
            isolated ? new String[] {"busy"} : new String[] {"busy", "events.jsonl"});
  }

  @Test
  void noTestStartsAProcessAnyOtherWay() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(Children.class, DrillDatabase.class)
        .and()
        .doNotHaveFullyQualifiedName("dev.walguard.cli.AlertCommand")
        .should()
        .callMethod(ProcessBuilder.class, "start")
        .orShould()
        .callMethodWhere(
            com.tngtech.archunit.base.DescribedPredicate.describe(
                "is exec",
                call ->
                    call.getTargetOwner().isEquivalentTo(Runtime.class)
                        && call.getName().equals("exec")))
        .check(new ClassFileImporter().importPackages("dev.walguard"));
  }

  /** Prints the home. */
  public static final class SaysItsHome {
    private SaysItsHome() {}

    public static void main(String[] arguments) {
      System.out.println(Home.resolve());
    }
  }

  /** Runs {@link Logging} as a build tool or an IDE would. */
  public static final class NestedRun {
    private NestedRun() {}

    public static void main(String[] arguments) {
      org.junit.platform.launcher.listeners.SummaryGeneratingListener summary =
          new org.junit.platform.launcher.listeners.SummaryGeneratingListener();
      LauncherFactory.create(
              LauncherConfig.builder()
                  .enableLauncherSessionListenerAutoRegistration(Boolean.getBoolean("isolated"))
                  .build())
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(DiscoverySelectors.selectClass(Logging.class.getName()))
                  .build(),
              summary);
      System.out.println(summary.getSummary().getTestsSucceededCount() + " passed");
    }
  }

  /** A test that gives no thought to where its events go. */
  static final class Logging {
    private static final WalGuard WAL_GUARD = WalGuard.create();

    @Test
    void logsARefusal(@TempDir Path folder) throws IOException {
      Files.writeString(folder.resolve("a.db"), "no header");
      Files.writeString(folder.resolve("a.db-wal"), "stranded");
      assertRefused(Cause.CORRUPT, () -> WAL_GUARD.open(folder.resolve("a.db")));
    }
  }
}
