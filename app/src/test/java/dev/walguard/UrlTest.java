package dev.walguard;

import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.internal.wiring.ProcessState;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens each URL with sqlite-jdbc and with walguard, each in its own folder, and compares. */
@EnabledOnOs(OS.LINUX)
class UrlTest {
  private static final List<String> NAMES =
      List.of(
          "DIR/app.db",
          "DIR/a%20b #1.db",
          "DIR/sub/../app.db",
          "DIR/link.db",
          "DIR/missing/app.db",
          "file:DIR/app.db",
          "file://DIR/a%20b%3F%e6%95%b0.db",
          "file://localhostDIR/100%.db",
          "file:DIR/app.db%00ignored",
          "file:DIR/app.db#fragment",
          ":resource:file:DIR/app.db");
  private static final List<String> PARAMETERS =
      List.of(
          "",
          "?",
          "?a=1",
          "?a=1&b=2&c",
          "?a=1&a=2&&A=",
          "?b=2& foreign_keys = on &a=x=y",
          "?FOREIGN_KEYS=on&z&foreign_keys=off&y?x",
          "?foreign_keys=",
          "?mode=memory&mode=rwc",
          "?mode=rw&mode=rwc",
          "?immutable=1&immutable=0",
          "?vfs=memdb&vfs=unix");

  @RegisterExtension final Rig rig = new Rig();
  private int folders;

  /** What a connection opened and left behind, with its folder's name taken out. */
  private record Outcome(String opened, List<String> files) {}

  static Stream<String> names() {
    return NAMES.stream();
  }

  @ParameterizedTest
  @MethodSource("names")
  void theDriverOpensAndGuardsTheFileThatSqliteJdbcOpens(String name) throws Exception {
    for (String parameters : PARAMETERS) {
      String own =
          parameters.isEmpty()
              ? "?onLoss=heal"
              : parameters.replaceFirst("\\?", "?SAVEDELETED=false&") + "&onloss=halt";
      Outcome plain = open("jdbc:sqlite:", name + parameters);

      assertThat(open("jdbc:walguard:", name + parameters)).as(name + parameters).isEqualTo(plain);
      assertThat(open("JDBC:WalGuard:", name + own)).as(name + own).isEqualTo(plain);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ":memory:",
        "?foreign_keys=on",
        "file::memory:?a=1&b=2",
        "file:%3Amemory%3A",
        "file:?a=1"
      })
  void aDatabaseWithoutAFileHasNoneWithEitherDriver(String name) throws Exception {
    assertThat(open("jdbc:walguard:", name)).isEqualTo(open("jdbc:sqlite:", name));
  }

  @ParameterizedTest
  @ValueSource(strings = {"saveDeleted=no", "saveDeleted", "onLoss="})
  void aWrongValueOfAnOwnOptionIsRejectedAndCreatesNothing(String option) {
    assertThatThrownBy(() -> rig.guarded("?" + option)).hasMessageContaining("is not supported");
    assertThat(rig.folder).isEmptyDirectory();
  }

  private Outcome open(String prefix, String name) throws IOException {
    Path folder = Files.createDirectory(rig.root.resolve("case" + folders++));
    Files.createDirectory(folder.resolve("sub"));
    Files.createSymbolicLink(folder.resolve("link.db"), Path.of("sub/target.db"));
    String opened;
    try (Connection connection =
        DriverManager.getConnection(prefix + name.replace("DIR", folder.toString()))) {
      run(connection, "PRAGMA synchronous = OFF; CREATE TABLE t(a)");
      String file = query(connection, "SELECT file FROM pragma_database_list").get(0);
      if (!prefix.equals("jdbc:sqlite:") && Files.isRegularFile(Path.of(file))) {
        assertThat(ProcessState.GUARD_REGISTRY.isOpen(Path.of(file))).as("guards " + name).isTrue();
      }
      opened = file.replace(folder.toString(), "") + query(connection, "PRAGMA foreign_keys");
    } catch (SQLException | IllegalArgumentException e) {
      opened = "error";
    }
    try (Stream<Path> tree = Files.walk(folder)) {
      return new Outcome(
          opened,
          tree.map(path -> folder.relativize(path).toString())
              .filter(path -> !path.contains(".walguard"))
              .sorted()
              .toList());
    }
  }
}
