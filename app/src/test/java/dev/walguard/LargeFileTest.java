package dev.walguard;

import static dev.walguard.support.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.cli.Main;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import dev.walguard.support.Slow;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(OS.LINUX)
@Slow
class LargeFileTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aFileThatReachesPastTheLockBytePageIsRepairedInASmallHeap() throws Exception {
    assumeTrue(rig.folder.toFile().getUsableSpace() > 8L << 30, "it takes 8 GiB of disk");
    Rig.script(
        rig.db,
        "PRAGMA page_size = 65536; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; CREATE TABLE t(a, b); CREATE INDEX i ON t(a); INSERT INTO t SELECT i, zeroblob(100000000)"
            + Damage.series(11));
    Damage.zero(rig.db, 3);
    ProcessBuilder launch = Jvm.launch(rig.root, Main.class, "-Xmx96m");
    launch
        .command()
        .addAll(
            List.of(
                "recover", rig.db.toString(), "--output", rig.root.resolve("out.db").toString()));

    assertThat(Cli.of(launch, rig.root).out()).contains("nothing lost");
    assertThat(query(rig.root.resolve("out.db"), "PRAGMA quick_check")).containsExactly("ok");
    assertThat(query(rig.root.resolve("out.db"), "SELECT sum(length(b)) FROM t"))
        .containsExactly("1100000000");
  }
}
