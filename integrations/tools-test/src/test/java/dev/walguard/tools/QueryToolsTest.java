package dev.walguard.tools;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.walguard.jdbc.WalGuardSqliteDriver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.datasource.pooled.PooledDataSource;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jooq.CloseableDSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** jOOQ, MyBatis, Jdbi and HikariCP. Each writes, meets a deleted WAL, and loses no commit. */
class QueryToolsTest extends ToolTest {
  interface NoteMapper {
    @Update(SCHEMA)
    void create();

    @Insert("INSERT INTO notes(body) VALUES (#{body})")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    void add(Map<String, Object> note);
  }

  @AfterEach
  void theNextOpenBringsTheCommitsBack() throws SQLException {
    DriverManager.getConnection(url("jdbc:walguard:")).close();
    assertGuardedWith("one");
  }

  @Test
  void jooq() throws Exception {
    try (CloseableDSLContext sql = DSL.using(url("jdbc:walguard:"))) {
      assertThat(sql.dialect()).isEqualTo(SQLDialect.SQLITE);
      sql.execute(SCHEMA);
      sql.transaction(
          tx -> tx.dsl().insertInto(DSL.table("notes")).set(DSL.field("body"), "one").execute());
      assertRefusedAfterWalIsDeleted(() -> sql.deleteFrom(DSL.table("notes")).execute());
    }
  }

  @Test
  void myBatis() throws Exception {
    // MyBatis only loads the class that is named here, so an existing configuration can keep it.
    PooledDataSource pool =
        new PooledDataSource("org.sqlite.JDBC", url("jdbc:walguard:"), null, null);
    Configuration configuration =
        new Configuration(new Environment("test", new JdbcTransactionFactory(), pool));
    configuration.addMapper(NoteMapper.class);
    try (SqlSession session = new SqlSessionFactoryBuilder().build(configuration).openSession()) {
      NoteMapper notes = session.getMapper(NoteMapper.class);
      Map<String, Object> note = new HashMap<>(Map.of("body", "one"));
      notes.create();
      notes.add(note);
      session.commit();
      assertThat(note).containsEntry("id", 1);
      assertRefusedAfterWalIsDeleted(() -> notes.add(note));
    } finally {
      pool.forceCloseAll();
    }
  }

  @Test
  void jdbi() throws Exception {
    try (Handle handle = Jdbi.create(url("jdbc:walguard:")).open()) {
      handle.execute(SCHEMA);
      handle.useTransaction(
          tx -> tx.prepareBatch("INSERT INTO notes(body) VALUES (?)").add("one").execute());
      assertRefusedAfterWalIsDeleted(() -> handle.execute("DELETE FROM notes"));
    }
  }

  @Test
  void hikariWithTheNamedDriver() throws Exception {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(url("jdbc:sqlite:"));
      pool.setDriverClassName(WalGuardSqliteDriver.class.getName());
      pool.setMaximumPoolSize(1);
      Jdbi.create(pool)
          .useHandle(
              handle ->
                  handle
                      .createScript(SCHEMA + "; INSERT INTO notes(body) VALUES ('one')")
                      .execute());
      assertRefusedAfterWalIsDeleted(
          () -> Jdbi.create(pool).useHandle(handle -> handle.execute("DELETE FROM notes")));
    }
  }
}
