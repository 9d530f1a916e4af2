package dev.walguard;

import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.RepairOptions;
import dev.walguard.ports.format.JournalWriter;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.support.Damage;
import dev.walguard.support.Manual;
import dev.walguard.support.Rig;
import dev.walguard.testkit.Failing;
import dev.walguard.testkit.TroubledDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The examples of docs/testing.md. */
class ApplicationTestingTest {
  @RegisterExtension final Rig rig = new Rig();
  private Path path;

  @BeforeEach
  void create() throws SQLException {
    rig.create("WAL");
    path = rig.db;
  }

  private static void saveOrder(Connection connection) throws SQLException {
    run(connection, insertion(UUID.randomUUID().toString()));
  }

  @Test
  void aDeletedWalAndAFullDiskTakeOneBinding() throws Exception {
    TroubledDisk disk = new TroubledDisk();
    WalGuard walGuard =
        WalGuard.builder()
            .override(binder -> binder.bind(FileLookup.class).toInstance(disk))
            .build();

    try (GuardedDatabase db = walGuard.open(path)) {
      db.execute(tx -> saveOrder(tx));
      disk.deleteWalOf(path);
      assertThatThrownBy(() -> db.execute(tx -> saveOrder(tx)))
          .hasMessageStartingWith("[deleted_wal]");
    }
    disk.mend();

    disk.fill();
    assertThatThrownBy(() -> walGuard.backup(path, RepairOptions.defaults()))
        .hasMessageStartingWith("[disk_full]");

    assertThat(keys(path)).hasSize(2);
  }

  @Test
  void soDoesAFailedRepair() throws Exception {
    Damage.zero(path, Damage.pages(path, "sqlite_autoindex_notes_1", "leaf").get(0));
    byte[] before = Files.readAllBytes(path);

    JournalWriter failing =
        Failing.adapter(JournalWriter.class, new IOException("Input/output error"));
    WalGuard walGuard =
        WalGuard.builder()
            .override(binder -> binder.bind(JournalWriter.class).toInstance(failing))
            .build();

    assertThatThrownBy(() -> walGuard.repair(path, RepairOptions.defaults()))
        .hasMessageContaining("is as it was before");

    assertThat(path).hasBinaryContent(before);
  }

  @Test
  void thePageShowsThisCode() throws IOException {
    String source =
        Files.readString(Path.of("src/test/java/dev/walguard/ApplicationTestingTest.java"));
    for (String example : Manual.blocks("docs/testing.md", "java")) {
      assertThat(source.replaceAll("\\s", "")).contains(example.replaceAll("\\s", ""));
    }
  }
}
