package dev.walguard.sessions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.support.Cli;
import dev.walguard.support.Rig;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(OS.LINUX)
class StoreCommandTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void theStoreMayBeNamedBeforeTheVerbButNotTwice() throws Exception {
    assertThat(Cli.run(rig, "sessions", "--db", rig.db, "append", "s", "hello").status()).isZero();
    for (String verb : List.of("list", "export", "stats")) {
      assertThat(Cli.inProcess("sessions", "--db", rig.db, verb))
          .isEqualTo(Cli.inProcess("sessions", verb, "--db", rig.db));
    }
    Path other = rig.folder.resolve("other.db");
    assertThat(Cli.inProcess("sessions", "--db", other, "list").status()).isEqualTo(2);
    assertThat(Cli.inProcess("sessions", "--db", other, "delete", "s", "--db", rig.db).status())
        .isEqualTo(2);
    assertThat(Cli.inProcess("sessions", "--db", rig.db).status()).isEqualTo(2);
    assertThat(Rig.query(rig.db, "SELECT content FROM messages")).containsExactly("hello");
  }

  @Test
  void aSearchWithoutHitsSaysSoOnStandardError() throws Exception {
    Cli.inProcess("sessions", "--db", rig.db, "append", "s", "hello");
    Cli none = Cli.run(rig, "sessions", "--db", rig.db, "search", "goodbye", "--json");
    assertThat(none.status()).isZero();
    assertThat(none.out()).isEmpty();
    assertThat(none.err()).contains("No message");
    assertThat(Cli.inProcess("sessions", "--db", rig.db, "search", "hello").out())
        .contains("hello")
        .doesNotContain("No message");
  }
}
