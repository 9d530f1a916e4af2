package dev.walguard.darwin;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** On the real system. */
@EnabledOnOs(OS.MAC)
class OnMacTest extends DarwinScenarios {
  @Override
  LibSystem system() {
    return LibSystem.load();
  }

  @Test
  void aHolderIsFoundWhateverTheLetterCaseOfItsPath() throws Exception {
    Path shouted = rig.folder.resolve("APP.DB");
    assumeTrue(Files.exists(shouted), "this volume tells letter cases apart");
    SqlClientProcess holder = rig.client();
    holder.must("jdbc:sqlite:" + shouted);
    holder.must(insertion("old"));
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, rig::guarded);
  }
}
