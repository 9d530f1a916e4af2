package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.process.Descriptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that a renamed main file or sidecar is recognized among its process's open files. */
class RenamedFilesTest extends RetiredWalFixture {
  private static final String ELSEWHERE = "/data/moved.db";

  private final List<Descriptor> scanned = new ArrayList<>();

  @BeforeEach
  void connectTheGateway() throws IOException {
    connect(gateway, "a");
  }

  private void hold(long pid, String name, boolean writable) throws IOException {
    Path path = Path.of(name);
    scanned.add(
        new Descriptor(
            pid,
            "gateway",
            false,
            writable,
            path,
            name,
            Optional.of(facts(path).id()),
            Optional.empty()));
  }

  /** Renames one of the gateway's files, and lists its descriptors on all three. */
  private void rename(String file, String name) throws IOException {
    disk.rename(path(file), Path.of(name));
    for (String each : List.of("main", "wal", "shm")) {
      hold(gateway.pid, each.equals(file) ? name : "/data/" + path(each).getFileName(), true);
    }
  }

  private List<Holder> renamed() throws IOException {
    List<Holder> known =
        new HolderClassifier(
                db, Optional.empty(), Generation.at(db, app.get(FileLookup.class)), List.of())
            .holders(scanned);
    return app.get(RenamedFiles.class).findAmong(scanned, known);
  }

  @ParameterizedTest
  @CsvSource({
    "main, /data/moved.db, MAIN",
    "wal, /data/app.db-wal.bak, WAL",
    "shm, /data/app.db-shm.bak, SHM",
    "wal, /data/old-wal, WAL"
  })
  void theOnlyOpenFileOfTheMissingKindIsTheRenamedOne(String file, String name, Holder.Role role)
      throws Exception {
    disk.write(Path.of("/data/log"), new byte[0]);
    hold(gateway.pid, "/data/log", true);
    rename(file, name);
    assertThat(renamed())
        .containsExactly(
            new Holder(
                gateway.pid,
                "gateway",
                false,
                true,
                role,
                true,
                Optional.of(facts(Path.of(name)).id().toString()),
                Path.of(name)));
  }

  @ParameterizedTest
  @CsvSource({"main, /data/moved.db", "wal, /data/old-wal", "shm, /data/old-shm"})
  void theFilesOfTheProcesssOtherDatabaseAreNoCandidates(String file, String name)
      throws Exception {
    disk.write(Path.of("/data/b.db"), backup());
    gateway.connect(Path.of("/data/b.db")).run(World.note("b"));
    for (String suffix : List.of("", "-wal", "-shm")) {
      hold(gateway.pid, "/data/b.db" + suffix, true);
    }
    rename(file, name);
    assertThat(renamed()).extracting(Holder::descriptor).containsExactly(Path.of(name));
  }

  @ParameterizedTest
  @CsvSource({"0, true, true, 0", "9, true, true, 1", "0, false, true, 1", "0, true, false, 1"})
  void aSecondFileThatMayBeTheWalLeavesTheQuestionOpen(
      int size, boolean writable, boolean sameProcess, int found) throws Exception {
    rename("wal", "/data/old-wal");
    disk.write(Path.of("/data/second-wal"), new byte[size]);
    hold(sameProcess ? gateway.pid : other.pid, "/data/second-wal", writable);
    assertThat(renamed()).hasSize(found);
  }

  @ParameterizedTest
  @CsvSource({"main, /data/moved.db", "wal, /data/old-wal"})
  void aProcessWithoutALockOnTheMainFileIsNoConnection(String file, String name) throws Exception {
    rename(file, name);
    gateway.kill();
    assertThat(renamed()).isEmpty();
  }

  @Test
  void aDatabaseWithARollbackJournalIsNotTheRenamedMainFile() throws Exception {
    rename("main", ELSEWHERE);
    disk.write(Path.of(ELSEWHERE), Tables.of(World.NOTES).sheets().bytes());
    assertThat(renamed()).isEmpty();
  }

  @Test
  void aPipeIsNotTheRenamedWal() throws Exception {
    rename("wal", "/data/old-wal");
    disk.pipe(Path.of("/data/old-wal"), new byte[0]);
    assertThat(renamed()).isEmpty();
  }

  @Test
  void aFileThatNoConnectionUsesIsNotTheRenamedShm() throws Exception {
    rename("shm", "/data/old-shm");
    disk.delete(Path.of("/data/old-shm"));
    disk.write(Path.of("/data/old-shm"), new byte[8]);
    assertThat(renamed()).isEmpty();
  }

  @Test
  void aProcessThatOnlyReadsTheWalHasNoRenamedMainFile() throws Exception {
    disk.rename(db.main(), Path.of(ELSEWHERE));
    hold(gateway.pid, ELSEWHERE, true);
    hold(gateway.pid, "/data/app.db-wal", false);
    hold(gateway.pid, "/data/app.db-shm", true);
    assertThat(renamed()).isEmpty();
  }

  @Test
  void anotherProcesssWalDoesNotHideARenamedOne() throws Exception {
    rename("wal", "/data/old-wal");
    disk.write(db.wal(), new byte[0]);
    hold(other.pid, "/data/app.db-wal", true);
    assertThat(renamed())
        .extracting(Holder::pid, Holder::role)
        .containsExactly(tuple(gateway.pid, Holder.Role.WAL));
  }

  @Test
  void eachProcessThatHoldsTheRenamedWalIsFoundOnce() throws Exception {
    connect(other);
    rename("wal", "/data/old-wal");
    for (String name : List.of("/data/app.db", "/data/old-wal", "/data/app.db-shm")) {
      hold(other.pid, name, true);
    }
    assertThat(renamed()).extracting(Holder::pid).containsExactly(gateway.pid, other.pid);
  }
}
