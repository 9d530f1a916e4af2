package dev.walguard;

import static dev.walguard.support.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Account;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import dev.walguard.model.TableAccount;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import dev.walguard.support.Slow;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Databases of every kind that the file format has, made from a seed, and then damaged. */
@Slow
class GeneratedDatabasesTest {
  private static final List<String> VALUES =
      List.of(
          "NULL",
          "i % 2",
          "-i * 1000003 * 999983",
          "i / 3.0",
          "i * 1.0",
          "'Ab' || i || '数 '",
          "printf('%*d', i * i % 1500, i)",
          "zeroblob(i % 40)",
          "CAST(i AS BLOB)");
  private static final List<String> COLLATIONS =
      List.of("", " COLLATE NOCASE", " COLLATE RTRIM DESC", " DESC");

  interface Trial {
    void run(Rig rig, Random random) throws Exception;
  }

  private static void on(long seed, Trial trial) throws Exception {
    Rig rig = new Rig();
    rig.beforeEach(null);
    try {
      Random random = new Random(seed);
      generate(rig.db, random);
      trial.run(rig, random);
    } finally {
      rig.afterEach(null);
    }
  }

  private static <T> T any(Random random, List<T> options) {
    return options.get(random.nextInt(options.size()));
  }

  private static void generate(Path file, Random random) throws Exception {
    int pageSize = 512 << (random.nextInt(3) == 0 ? random.nextInt(8) : random.nextInt(2));
    Rig.script(
        file,
        "PRAGMA page_size = %d; PRAGMA auto_vacuum = %d; PRAGMA encoding = '%s'; CREATE TABLE first(a); DROP TABLE first; VACUUM"
            .formatted(
                pageSize,
                random.nextInt(3),
                any(random, List.of("UTF-8", "UTF-16le", "UTF-16be"))));
    if (random.nextInt(3) == 0) {
      // An empty database has nothing at the end of its page, so bytes can be reserved there.
      Damage.write(file, 20, new byte[] {24});
      Damage.write(file, 105, ByteBuffer.allocate(2).putShort((short) (pageSize - 24)).array());
    }
    StringBuilder sql =
        new StringBuilder("PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; BEGIN;");
    for (int n = 0; n < 3; n++) {
      String key =
          any(
              random,
              List.of(
                  "k INTEGER PRIMARY KEY, %s)",
                  "k INT, %s) STRICT",
                  "k TEXT, %s, PRIMARY KEY (k" + any(random, COLLATIONS) + ")) WITHOUT ROWID"));
      String type =
          key.endsWith("STRICT") ? " ANY" : any(random, List.of("", " REAL", " TEXT", " NUMERIC"));
      String columns =
          "a"
              + type
              + ", g INT AS (length(k)) "
              + any(random, List.of("STORED", "VIRTUAL"))
              + ", b"
              + type;
      sql.append("CREATE TABLE t%d(%s;".formatted(n, key.formatted(columns)));
      sql.append(
          random.nextBoolean()
              ? ""
              : "CREATE INDEX i%d ON t%d(%s);"
                  .formatted(
                      n,
                      n,
                      any(random, List.of("a" + any(random, COLLATIONS), "g, b", "length(a)"))));
      String insert = "INSERT INTO t%d(k, a, b) SELECT i * 3 - %s, %s, %s%s;";
      sql.append(
          insert.formatted(
              n,
              50,
              any(random, VALUES),
              any(random, VALUES),
              Damage.series(1 + random.nextInt(500))));
      sql.append(
          random.nextBoolean() ? "" : "ALTER TABLE t%d ADD COLUMN c INT DEFAULT 5;".formatted(n));
      sql.append(
          insert.formatted(
              n,
              49,
              any(random, VALUES),
              any(random, VALUES),
              Damage.series(1 + random.nextInt(100))));
      sql.append(
          "DELETE FROM t%d WHERE k + 0 BETWEEN 100 AND %d;".formatted(n, random.nextInt(600)));
    }
    Rig.script(file, sql + "COMMIT");
  }

  private static RepairReport recover(Rig rig) throws SQLException {
    return rig.walGuard().recover(rig.db, rig.root.resolve("out.db"), RepairOptions.defaults());
  }

  @Property(tries = 40, seed = "1", shrinking = ShrinkingMode.OFF)
  void whatTheReaderFindsAndTheWriterWritesIsWhatSqliteSees(@ForAll long seed) throws Exception {
    on(
        seed,
        (rig, random) -> {
          Set<String> truth = Shop.content(rig.db);
          Damage.writeInt(rig.db, 36, 1 << 20);
          RepairReport report = recover(rig);
          assertThat(report.rungs()).containsExactly(Rung.REBUILD_FILE);
          assertThat(report.account().rowsBack())
              .isEqualTo(Shop.rows(rig.root.resolve("out.db")).size());
          assertThat(Shop.content(rig.root.resolve("out.db"))).isEqualTo(truth);
        });
  }

  @Property(tries = 25, seed = "2", shrinking = ShrinkingMode.OFF)
  void aZeroedHeaderIsInferred(@ForAll long seed) throws Exception {
    on(
        seed,
        (rig, random) -> {
          Set<String> truth = Shop.rows(rig.db);
          String geometry =
              "SELECT page_size || encoding || (auto_vacuum > 0) FROM pragma_page_size, pragma_encoding, pragma_auto_vacuum";
          List<String> before = query(rig.db, geometry);
          Damage.write(rig.db, 0, new byte[100]);
          assertThat(recover(rig).account().unknownHeaderFields())
              .contains("user_version", "journal_mode");
          assertThat(Shop.rows(rig.root.resolve("out.db"))).isEqualTo(truth);
          assertThat(query(rig.root.resolve("out.db"), geometry)).isEqualTo(before);
        });
  }

  @Property(tries = 120, seed = "3", shrinking = ShrinkingMode.OFF)
  void whateverIsDestroyedNoRowIsWrongAndEveryLossIsInTheAccount(@ForAll long seed)
      throws Exception {
    on(
        seed,
        (rig, random) -> {
          Set<String> truth = Shop.rows(rig.db);
          List<String> pages =
              query(
                  rig.db,
                  "SELECT pageno FROM dbstat WHERE name <> 'sqlite_schema' AND pagetype <> 'overflow'");
          for (int count = 1 + random.nextInt(4); count > 0; count--) {
            byte[] bytes = new byte[Damage.pageSize(rig.db)];
            if (random.nextBoolean()) {
              random.nextBytes(bytes);
            }
            Damage.write(
                rig.db, Damage.offset(rig.db, Integer.parseInt(any(random, pages))), bytes);
          }
          Account account = recover(rig).account();
          Set<String> back = Shop.rows(rig.root.resolve("out.db"));
          assertThat(query(rig.root.resolve("out.db"), "PRAGMA integrity_check"))
              .containsExactly("ok");
          assertThat(truth).containsAll(back);
          for (String name : List.of("t0", "t1", "t2")) {
            long gone =
                truth.stream().filter(row -> row.startsWith(name) && !back.contains(row)).count();
            TableAccount table =
                account.tables().stream()
                    .filter(each -> each.table().equals(name))
                    .findFirst()
                    .orElse(TableAccount.untouched(name, 0).build());
            if (table.lostRanges().isEmpty()) {
              assertThat(table.rowsLost() + table.rowsSetAside()).as(name).isEqualTo(gone);
            }
          }
        });
  }
}
