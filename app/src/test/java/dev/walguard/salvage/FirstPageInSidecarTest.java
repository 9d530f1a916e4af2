package dev.walguard.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Cause;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.nio.file.Files;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The main file's first page is destroyed, and its WAL or hot journal may have a sound one. */
class FirstPageInSidecarTest extends RepairFixture {
  private void crashAndZeroFirstPage(String pragmas, String sql) throws Exception {
    Rig.script(rig.db, pragmas + "; CREATE TABLE t(a); INSERT INTO t VALUES (1)");
    Shop.crashAfter(rig.db, sql);
    Damage.zero(rig.db, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1024, 4096, 65536})
  void theDriverOpensAndWritesAsPlainSqliteWould(int pageSize) throws Exception {
    crashAndZeroFirstPage(
        "PRAGMA page_size = " + pageSize + "; PRAGMA journal_mode = WAL",
        "INSERT INTO t VALUES (zeroblob(99999))");

    try (Connection connection = rig.guarded()) {
      Rig.run(connection, "INSERT INTO t VALUES (3)");
      Rig.query(connection, "PRAGMA wal_checkpoint");
      Rig.run(connection, "INSERT INTO t VALUES (4)");
    }

    assertThat(Rig.query(rig.db, "SELECT count(*) FROM t")).containsExactly("4");
    assertThat(Rig.query(rig.db, "PRAGMA integrity_check")).containsExactly("ok");
  }

  @Test
  void aHotJournalsFirstPageDoesAsWell() throws Exception {
    crashAndZeroFirstPage(
        "PRAGMA journal_mode = DELETE", "PRAGMA synchronous = OFF; BEGIN; CREATE TABLE u(a)");

    try (Connection connection = rig.guarded()) {
      Rig.run(connection, "INSERT INTO t VALUES (2)");
    }

    assertThat(Rig.query(rig.db, "SELECT count(*) FROM t")).containsExactly("2");
  }

  @Test
  void aWalWithoutTheFirstPageIsStillProtected() throws Exception {
    crashAndZeroFirstPage("PRAGMA journal_mode = WAL", "INSERT INTO t VALUES (2)");
    byte[] wal = Files.readAllBytes(rig.files().wal());

    Rig.assertRefused(Cause.CORRUPT, rig::guarded);

    assertThat(rig.files().wal()).hasBinaryContent(wal);
  }

  @Test
  void aWalIsNotWrittenOverAnotherKindOfFile() throws Exception {
    crashAndZeroFirstPage("PRAGMA journal_mode = WAL", "CREATE TABLE u(a)");
    Files.writeString(rig.db, "CREATE TABLE t(a);");

    Rig.assertRefused(Cause.CORRUPT, rig::guarded);

    assertThat(rig.db).hasContent("CREATE TABLE t(a);");
  }
}
