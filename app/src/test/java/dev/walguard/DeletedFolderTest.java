package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.runtime.Time;
import dev.walguard.support.Accounts;
import dev.walguard.support.Cli;
import dev.walguard.support.PrintedAdvice;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database is deleted with its folder under a guarded process, which may be deliberate. */
@EnabledOnOs(OS.LINUX)
class DeletedFolderTest {
  @RegisterExtension final Rig rig = new Rig();

  private void removeFolder() throws IOException {
    Rig.shell("rm", "-rf", rig.folder.toString());
  }

  private void deleteWhileOpen(Path file, WalGuard walGuard) throws Exception {
    Files.createDirectories(file.getParent());
    Accounts.create(file, "WAL");
    try (Connection connection = walGuard.dataSource("jdbc:walguard:" + file).getConnection()) {
      Accounts.change(connection);
      removeFolder();
    }
  }

  private List<Path> savedFiles() throws IOException {
    try (Stream<Path> tree = Files.walk(rig.root.resolve("home"))) {
      return tree.filter(path -> path.startsWith(rig.root.resolve("home/saved"))).toList();
    }
  }

  private List<Path> savedDatabases() throws IOException {
    return savedFiles().stream().filter(path -> path.endsWith("main")).toList();
  }

  private static Map<String, Object> ownership(Path path) throws IOException {
    return Files.readAttributes(path, "unix:uid,gid,mode");
  }

  private WalGuard daysFromNow(int days) {
    Time later =
        new Time() {
          @Override
          public Instant now() {
            return Instant.now().plus(Duration.ofDays(days));
          }

          @Override
          public long nanos() {
            return System.nanoTime() + Duration.ofDays(days).toNanos();
          }

          @Override
          public void pause(Duration duration) {
            LockSupport.parkNanos(duration.toNanos());
          }
        };
    return rig.builder().override(binder -> binder.bind(Time.class).toInstance(later)).build();
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aPrivateCopyIsSavedAndThePrintedCommandRestoresTheFolders(String journalMode)
      throws Exception {
    rig.db = Files.createDirectory(rig.folder.resolve("user's data")).resolve("app.db");
    Accounts.create(rig.db, journalMode);
    Rig.shell("chmod", "-R", "g+w,o-rwx", rig.folder.toString());
    Rig.shell("chmod", "751", rig.folder.toString());
    if (System.getProperty("user.name").equals("root")) {
      Rig.shell("chown", "-R", "1234:5678", rig.folder.toString());
    }
    Map<Path, Map<String, Object>> owners = new HashMap<>();
    for (Path path : List.of(rig.folder, rig.db.getParent(), rig.db)) {
      owners.put(path, ownership(path));
    }
    Connection connection = Accounts.change(rig.guarded());
    removeFolder();
    String message =
        assertRefused(Cause.REPLACED, () -> run(connection, Accounts.LATE_CHANGE)).getMessage();
    connection.close();

    assertThat(rig.folder).doesNotExist();
    assertThat(savedDatabases()).hasSize(1);
    assertThat(message).contains(savedDatabases().get(0).getParent() + " until ");
    for (Path path : savedFiles()) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .endsWith("------");
    }

    Cli rescue = PrintedAdvice.follow(rig, message);

    assertThat(rescue.status()).as(rescue.toString()).isZero();
    for (Path path : owners.keySet()) {
      assertThat(ownership(path)).as(path.toString()).isEqualTo(owners.get(path));
    }
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected());
    assertThat(savedDatabases()).isEmpty();
  }

  @Test
  void aCopyThatIsDeletedWithTheFolderAfterTheHaltIsSavedAgainAtClose() throws Exception {
    Accounts.create(rig.db, "WAL");
    Connection connection = Accounts.change(rig.guarded());
    Files.delete(rig.db);
    assertRefused(Cause.REPLACED, () -> run(connection, Accounts.LATE_CHANGE));
    removeFolder();
    connection.close();

    assertThat(rig.folder).doesNotExist();
    rig.rescue();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected());
  }

  @Test
  void aJvmThatExitsWithoutClosingSavesIt() throws Exception {
    Accounts.create(rig.db, "DELETE");
    SqlClientProcess application = Accounts.change(rig.application(""));
    removeFolder();
    application.exit();

    assertThat(rig.folder).doesNotExist();
    rig.rescue();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected());
  }

  @Test
  void theApplicationCanStartAfreshInANewFolder() throws Exception {
    deleteWhileOpen(rig.db, rig.walGuard());
    Files.createDirectory(rig.folder);
    try (Connection restarted = rig.guarded()) {
      run(restarted, String.join(";", Accounts.CREATION));
    }
    rig.guarded().close();

    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expectedAfter(0));
    assertThat(savedDatabases()).hasSize(1);
  }

  @Test
  void theCopyIsRemovedByAnOpenOfAnyDatabaseAfterThirtyDays() throws Exception {
    deleteWhileOpen(rig.db, rig.walGuard());
    String other = "jdbc:walguard:" + rig.root.resolve("other.db");

    daysFromNow(29).dataSource(other).getConnection().close();
    assertThat(savedDatabases()).hasSize(1);

    daysFromNow(31).dataSource(other).getConnection().close();
    assertThat(savedFiles()).containsExactly(rig.root.resolve("home/saved"));
  }

  @Test
  void theOldestCopyIsRemovedToStayWithinTheSizeLimit() throws Exception {
    deleteWhileOpen(rig.folder.resolve("old.db"), rig.walGuard());
    deleteWhileOpen(rig.folder.resolve("newer.db"), rig.walGuard());
    for (Path main : savedDatabases()) {
      try (RandomAccessFile sparse = new RandomAccessFile(main.toFile(), "rw")) {
        sparse.setLength(CaptureLocator.SIZE_LIMIT / 2);
      }
    }

    deleteWhileOpen(rig.db, rig.walGuard());

    assertThat(savedDatabases()).hasSize(2).noneMatch(path -> path.toString().contains("old.db"));
    rig.rescue();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected());
  }

  @Test
  void discardRemovesTheCopyAndCreatesNoFolder() throws Exception {
    deleteWhileOpen(rig.db, rig.walGuard());
    assertThat(savedDatabases()).hasSize(1);

    Cli discard = Cli.run(rig, "rescue", rig.db, "--discard");

    assertThat(savedDatabases()).as(discard.toString()).isEmpty();
    assertThat(rig.folder).doesNotExist();
  }

  @Test
  void withSavingTurnedOffNoCopyIsMade() throws Exception {
    Accounts.create(rig.db, "WAL");
    try (GuardedDatabase db =
        rig.walGuard().open(rig.db, OpenOptions.builder().saveDeleted(false).build())) {
      db.execute(Accounts::change);
      removeFolder();
    }
    assertThat(savedFiles()).isEmpty();
    assertThat(rig.folder).doesNotExist();
  }

  @Test
  void aCopyThatCannotBeSavedIsReportedAndDoesNotKeepTheConnectionOpen() throws Exception {
    Files.createFile(Files.createDirectory(rig.root.resolve("home")).resolve("saved"));
    deleteWhileOpen(rig.db, rig.walGuard());

    assertThat(rig.eventTypes()).contains(Event.Type.CAPTURE_FAILED);
    assertThat(rig.openFiles()).isEmpty();
    assertThat(rig.folder).doesNotExist();
  }
}
