package dev.walguard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.RepairOptions;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The fixture of the tests that repair a database with lossless damage. */
abstract class DamagedShop {
  static final RepairOptions DEFAULTS = RepairOptions.defaults();

  @RegisterExtension final Rig rig = new Rig();
  Set<String> truth;
  Map<String, String> damaged;

  /** Lossless damage, and in WAL mode a commit that is only in the WAL. */
  void stage(String mode) throws Exception {
    Shop.create(rig.db, "PRAGMA journal_mode = " + mode);
    int leaf = Damage.pages(rig.db, "by_customer", "leaf").get(1);
    Shop.crashAfter(rig.db, "CREATE TABLE pending AS SELECT zeroblob(9000) AS a");
    truth = Shop.content(copy());
    Damage.zero(rig.db, leaf);
    damaged = rig.snapshot();
  }

  Path copy() throws IOException {
    Path folder = Files.createTempDirectory(rig.root, "copy");
    for (String name : List.of("app.db", "app.db-wal", "app.db-journal")) {
      if (Files.exists(rig.folder.resolve(name))) {
        Files.copy(rig.folder.resolve(name), folder.resolve(name));
      }
    }
    return folder.resolve("app.db");
  }

  void assertUnchanged() throws IOException {
    Map<String, String> now = rig.snapshot();
    now.remove("app.db.walguard");
    assertThat(now).isEqualTo(damaged);
  }
}
