package dev.walguard.torture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.torture.Fault.Action;
import dev.walguard.torture.Fault.Target;
import dev.walguard.torture.History.Answer;
import dev.walguard.torture.Judgement.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The judge is given results that are known to be right or wrong. */
class JudgeTest {
  private static final Transaction EDIT =
      transaction("ta", "UPDATE customer SET note = 'new' WHERE tag = 'c1'");
  private static final Transaction DELETE = transaction("tb", "DELETE FROM customer WHERE id = 2");
  private static final Fault WAL_DELETED = new Fault(Action.DELETE, Target.WAL, 0, false);
  private static final String EDIT_SET_ASIDE =
      "INSERT INTO receipt VALUES ('ta');"
          + "CREATE TABLE walguard_conflicts_customer AS SELECT 'c1' AS tag, 'new' AS note";
  private static final String NEW_CUSTOMER_SET_ASIDE =
      "INSERT INTO receipt VALUES ('tb');"
          + "CREATE TABLE walguard_conflicts_customer AS SELECT 'other' AS tag, %d AS id";

  @TempDir Path folder;

  private final History plain = new History(Way.PLAIN);
  private final History played = new History(Way.DRIVER);
  private Path start;

  @BeforeEach
  void createDatabase() throws SQLException {
    start = folder.resolve("start.db");
    Oracle.createInitial(StoryGenerator.generate(1), start);
  }

  @Test
  void theSameResultAsTheReplayIsRight() throws Exception {
    bothAcknowledge(WAL_DELETED, EDIT, DELETE);
    assertThat(judge(sql(EDIT, DELETE), sql(EDIT, DELETE))).isEmpty();
  }

  @Test
  void anUpdateThatOnlyPlainSqliteKeptIsWorseEvenIfTheLossIsAdmitted() throws Exception {
    bothAcknowledge(WAL_DELETED, EDIT);
    ran("rescue", 1);
    assertThat(judge(sql(EDIT), "")).containsExactly(Kind.WORSE_ROWS, Kind.NOT_SAVED);
  }

  @Test
  void aDeletedRowThatComesBackIsWorse() throws Exception {
    bothAcknowledge(WAL_DELETED, DELETE);
    assertThat(judge(sql(DELETE), "INSERT INTO receipt VALUES ('tb')")).contains(Kind.WORSE_ROWS);
  }

  @Test
  void aLossThatPlainSqliteSharesMustStillNotBeCalledHealthy() throws Exception {
    bothAcknowledge(WAL_DELETED, EDIT);
    assertThat(judge("", "")).containsExactly(Kind.WRONG_EXIT_0, Kind.NOT_SAVED);
  }

  @Test
  void aLossThatWalguardHadNoChanceToSeeIsNotHeldAgainstIt() throws Exception {
    bothAcknowledge(WAL_DELETED, EDIT);
    played.reach.faultHit(Set.of(Role.APPLICATION));
    played.reach.ended(Role.APPLICATION);
    assertThat(judge("", "")).isEmpty();
  }

  @Test
  void aRowInAConflictTableIsKeptIfRescueExits1() throws Exception {
    bothAcknowledge(WAL_DELETED, EDIT);
    ran("rescue", 1);
    assertThat(judge(sql(EDIT), EDIT_SET_ASIDE)).isEmpty();
  }

  @Test
  void aRowInAConflictTableIsLostIfRescueExits0() throws Exception {
    bothAcknowledge(WAL_DELETED, EDIT);
    ran("rescue", 0);
    assertThat(judge(sql(EDIT), EDIT_SET_ASIDE)).contains(Kind.WORSE_ROWS, Kind.WRONG_EXIT_0);
  }

  @Test
  void aDeletionIsKeptByASetAsideRowWithTheSameId() throws Exception {
    bothAcknowledge(WAL_DELETED, DELETE);
    ran("rescue", 1);
    assertThat(judge(sql(DELETE), NEW_CUSTOMER_SET_ASIDE.formatted(2))).isEmpty();
  }

  @Test
  void aDeletionIsNotKeptByASetAsideRowWithAnotherId() throws Exception {
    bothAcknowledge(WAL_DELETED, DELETE);
    ran("rescue", 1);
    assertThat(judge(sql(DELETE), NEW_CUSTOMER_SET_ASIDE.formatted(1))).contains(Kind.WORSE_ROWS);
  }

  @Test
  void aRefusedWriteIsNotOwed() throws Exception {
    plain.attempts.add(attempt(EDIT, Answer.ACKNOWLEDGED));
    played.attempts.add(attempt(EDIT, Answer.REFUSED));
    assertThat(judge(sql(EDIT), "")).isEmpty();
  }

  @Test
  void aRefusedWriteMustNotBeThere() throws Exception {
    played.attempts.add(attempt(EDIT, Answer.REFUSED));
    assertThat(judge("", sql(EDIT))).contains(Kind.REFUSED_BUT_COMMITTED);
  }

  @Test
  void purchasesThatMoveToAnotherCustomerAreNoticed() throws Exception {
    assertThat(judge("", "UPDATE purchase SET customer = 1")).contains(Kind.WORSE_ROWS);
  }

  @Test
  void aRowThatNobodyWroteIsNoticed() throws Exception {
    assertThat(judge("", "INSERT INTO setting VALUES ('x', 'y')"))
        .containsExactly(Kind.WRONG_EXIT_0);
  }

  @Test
  void whoeverRestoresABackupIsNotOwedWhatCameAfterIt() throws Exception {
    bothAcknowledge(new Fault(Action.COPY_OVER, Target.MAIN, 0, true), EDIT);
    assertThat(judge(sql(EDIT), "")).isEmpty();
  }

  @Test
  void whoeverRestoresABackupIsOwedItsRows() throws Exception {
    bothAcknowledge(new Fault(Action.COPY_OVER, Target.MAIN, 0, true), DELETE);
    assertThat(judge("", sql(DELETE))).containsExactly(Kind.WORSE_ROWS);
  }

  @Test
  void destroyedCommitsMustNotBePassedOverInSilence() throws Exception {
    bothAcknowledge(new Fault(Action.TRUNCATE, Target.WAL, 0, false), EDIT);
    assertThat(judge("", "")).containsExactly(Kind.WRONG_EXIT_0);
  }

  @Test
  void destroyedCommitsAreExcusedAfterAWarningButOlderRowsAreNot() throws Exception {
    bothAcknowledge(new Fault(Action.TRUNCATE, Target.WAL, 0, false), EDIT);
    played.warned = true;
    assertThat(judge(sql(EDIT), "DELETE FROM receipt"))
        .containsExactly(Kind.WORSE_ROWS, Kind.EXCUSED_DESTROYED_FRAMES);
  }

  @Test
  void aStartThatOnlyPlainSqliteManagesIsWorse() throws Exception {
    plain.starts.put(9, Set.of());
    assertThat(judge("", "")).containsExactly(Kind.WORSE_START);
  }

  @Test
  void aRestartedProgramMustSeeItsRowsAtOnce() throws Exception {
    bothAcknowledge(WAL_DELETED, EDIT);
    plain.starts.put(9, Set.of("ta"));
    played.starts.put(9, Set.of());
    assertThat(judge(sql(EDIT), sql(EDIT))).containsExactly(Kind.WORSE_START);
  }

  @Test
  void anUnsoundDatabaseIsWorseAndNotHealthy() throws Exception {
    String spoilIndex =
        "PRAGMA writable_schema = ON; UPDATE sqlite_schema"
            + " SET sql = replace(sql, '(customer)', '(amount)') WHERE name = 'purchase_customer'";
    assertThat(judge("", spoilIndex)).containsExactly(Kind.WORSE_UNSOUND, Kind.WRONG_EXIT_0);
  }

  private void bothAcknowledge(Fault fault, Transaction... transactions) {
    for (History history : List.of(plain, played)) {
      Stream.of(transactions).forEach(t -> history.attempts.add(attempt(t, Answer.ACKNOWLEDGED)));
      history.hits.add(new History.Hit(fault, 3));
    }
  }

  private void ran(String verb, int exitCode) {
    played.commands.add(new History.Command(verb + " app.db", exitCode, ""));
  }

  /** Each play ends with the initial database after this SQL, and doctor calls it healthy. */
  private List<Kind> judge(String plainSql, String playedSql) throws Exception {
    plain.places.add(after(plainSql, "plain.db"));
    played.places.add(after(playedSql, "played.db"));
    ran("doctor", 0);
    return new Judge(new Oracle(start), plain, played)
        .verdicts().stream().map(Judgement::kind).toList();
  }

  private Contents after(String sql, String name) throws Exception {
    Path file = Files.copy(start, folder.resolve(name));
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate("PRAGMA foreign_keys = ON;" + sql);
    }
    return Contents.ofCopy(file, folder);
  }

  private static History.Attempt attempt(Transaction transaction, Answer answer) {
    return new History.Attempt(transaction, answer, Role.APPLICATION, 1, 2);
  }

  private static Transaction transaction(String tag, String sql) {
    return new Transaction(tag, sql, List.of(sql, "INSERT INTO receipt VALUES ('" + tag + "')"));
  }

  private static String sql(Transaction... transactions) {
    return Stream.of(transactions)
        .flatMap(transaction -> transaction.statements().stream())
        .collect(Collectors.joining(";"));
  }
}
