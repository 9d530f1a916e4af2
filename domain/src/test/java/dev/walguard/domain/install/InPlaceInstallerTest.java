package dev.walguard.domain.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.PageComparison;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Program;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InPlaceInstallerTest extends RepairCase {
  private static final IOException BROKEN = new IOException("Input/output error");
  private static final int MIB = 1 << 20;

  private void install(byte[] content) throws IOException {
    install(new ArrayBytes(content));
  }

  private void install(Bytes content) throws IOException {
    try (OpenFile main = app.get(OpenFiles.class).open(db.main(), true);
        DatabaseFileSet old =
            app.get(DatabaseFileSet.Factory.class).create(main, db.wal(), db.journal())) {
      app.get(InPlaceInstaller.Factory.class)
          .create(db, main, Disk.OWNER)
          .install(old, true, content);
    }
  }

  /** Every sector that was not synced is the old one. */
  private void cutPower() {
    world.machine.losePower(
        new Random() {
          private static final long serialVersionUID = 1;

          @Override
          public boolean nextBoolean() {
            return true;
          }
        });
  }

  private static byte[] withNotes(int count) throws IOException {
    return bytesOf(World.NOTES + World.notes(1, count));
  }

  private void walThatGrowsTheFile() throws IOException {
    world.create(World.WAL + World.NOTES + World.notes(1, 2));
    world.outsideCrashesAfter(World.notes(3, 9));
  }

  /** The page size of the journal, then its pages. */
  private List<Integer> journalled() {
    List<Integer> journal = new ArrayList<>();
    stub(
        "JournalWriter.draft",
        call -> {
          journal.add((Integer) call.arguments().get(3));
          ((BitSet) call.arguments().get(4)).stream().forEach(journal::add);
          return call.proceed();
        });
    return journal;
  }

  @ParameterizedTest
  @CsvSource({"2, 12", "12, 2", "3, 4"})
  void newContentOutlivesAPowerCut(int before, int after) throws Exception {
    notes(before);

    install(withNotes(after));
    cutPower();

    assertThat(disk.read(db.main())).isEqualTo(withNotes(after));
    assertThat(disk.exists(db.journal())).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 1024})
  void onlyPagesThatDifferAreJournalledAndWritten(int pageSize) throws Exception {
    String script = "PRAGMA page_size = " + pageSize + ";" + World.NOTES + World.notes(1, 12);
    world.create(script);
    byte[] changed = bytesOf(script + "UPDATE notes SET body = 'new' WHERE id = 6");
    int leaf = world.sheets().leaves("notes").get(1);
    List<Integer> journal = journalled();
    List<Object> written = new ArrayList<>();
    stub(
        "OpenFile.write",
        call -> {
          written.addAll(List.of(call.arguments().get(0), call.arguments().get(2)));
          return call.proceed();
        });

    install(changed);

    assertThat(journal).containsExactly(pageSize, leaf);
    assertThat(written).containsExactly((leaf - 1L) * pageSize, pageSize);
    assertThat(content()).isEqualTo(changed);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 256, 1000})
  void contentWithAnImpossiblePageSizeIsJournalledBySectors(int stated) throws Exception {
    notes(2);
    header(header -> header.pageSize(stated));
    byte[] damaged = content();
    notes(2);
    List<Integer> journal = journalled();

    install(damaged);

    assertThat(journal).containsExactly(512, 1);
    assertThat(content()).isEqualTo(damaged);
  }

  @Test
  void sidecarsOfTheOldContentAreClosedAndGoneBeforeTheJournalAppears() throws Exception {
    walThatGrowsTheFile();
    List<Path> open = new ArrayList<>();
    app.program.before("Draft.publish", 1, () -> open.addAll(app.program.openFiles()));

    install(withNotes(1));

    assertThat(open).containsExactly(db.main());
    assertThat(world.files().keySet()).containsExactly(db.folder(), db.main());
    assertThat(world.bodies()).containsExactly("n001");
  }

  @Test
  void commitsOfTheWalAreDurableBeforeItIsRemoved() throws Exception {
    walThatGrowsTheFile();
    byte[] before = content();
    app.program.before("Draft.publish", 1, this::cutPower);

    assertThatThrownBy(() -> install(withNotes(1))).isInstanceOf(Program.Killed.class);

    assertThat(disk.read(db.main())).isEqualTo(before);
    disk.delete(db.sideFolder());
  }

  @Test
  void walThatShrankTheDatabaseIsCheckpointedToItsLength() throws Exception {
    world.create(World.WAL + World.NOTES + World.notes(1, 5));
    world.outsideCrashesAfter("DELETE FROM notes WHERE id = 5");
    byte[] before = content();
    failOnce("Draft.publish", BROKEN);

    assertThatThrownBy(() -> install(withNotes(1))).isSameAs(BROKEN);

    assertThat(disk.read(db.main())).isEqualTo(before);
  }

  @Test
  void diskThatFillsWhileTheWalIsCheckpointedLeavesTheMainFileAsItWas() throws Exception {
    walThatGrowsTheFile();
    byte[] main = disk.read(db.main());
    app.program.before("OpenFile.write", 2, () -> disk.capacity = disk.used());

    assertThatThrownBy(() -> install(withNotes(1))).hasMessageContaining("No space left");

    assertThat(disk.read(db.main())).isEqualTo(main);
    assertThat(world.bodies()).isEqualTo(bodies(1, 9));
  }

  @ParameterizedTest
  @CsvSource({"2, 12", "12, 2"})
  void failedCommitIsRolledBackDurably(int before, int after) throws Exception {
    notes(before);
    app.program.before(
        "PathChanges.remove",
        4,
        () -> {
          throw BROKEN;
        });

    assertThatThrownBy(() -> install(withNotes(after))).isSameAs(BROKEN);
    cutPower();

    assertThat(disk.read(db.main())).isEqualTo(withNotes(before));
    assertThat(disk.exists(db.journal())).isFalse();
  }

  @Test
  void rollbackRestoresALengthThatIsNoWholeNumberOfPages() throws Exception {
    byte[] cut = Arrays.copyOf(withNotes(2), 900);
    disk.write(db.main(), cut);
    failOnce("OpenFile.sync", BROKEN);

    assertThatThrownBy(() -> install(withNotes(3))).isSameAs(BROKEN);

    assertThat(disk.read(db.main())).isEqualTo(cut);
  }

  @Test
  void journalThatIsGoneIsACommitEvenIfItsRemovalFails() throws Exception {
    notes(2);
    app.program.before(
        "PathChanges.remove",
        4,
        () -> {
          disk.delete(db.journal());
          throw BROKEN;
        });

    install(withNotes(3));

    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
  }

  @Test
  void writeThatTheDiskSwallowsIsFoundBeforeTheCommit() throws Exception {
    notes(2);
    stubOnce("OpenFile.write", call -> null);

    assertThatThrownBy(() -> install(withNotes(12))).hasMessageContaining("does not read back");

    assertThat(disk.read(db.main())).isEqualTo(withNotes(2));
  }

  @Test
  void rollbackThatFailsLeavesTheJournalForTheNextConnection() throws Exception {
    notes(2);
    IOException failure = new IOException("Input/output error");
    failOnce("OpenFile.sync", failure);
    stub("JournalReader.ofJournal", call -> Optional.empty());

    assertThatThrownBy(() -> install(withNotes(12)))
        .isSameAs(failure)
        .hasSuppressedException(new IOException("the journal cannot be read"));

    assertThat(disk.exists(db.journal())).isTrue();
    assertThat(world.bodies()).isEqualTo(bodies(1, 2));
  }

  @Test
  void contentThatShrinksIsNotInstalled() throws Exception {
    notes(2);
    Bytes whole = new ArrayBytes(withNotes(3));
    Bytes shrunk =
        new Bytes() {
          @Override
          public long size() throws IOException {
            return whole.size() + 1;
          }

          @Override
          public int read(long offset, byte[] into, int length) throws IOException {
            return whole.read(offset, into, length);
          }
        };

    assertThatThrownBy(() -> install(shrunk)).isInstanceOf(EOFException.class);

    assertThat(content()).isEqualTo(withNotes(2));
  }

  @Test
  void largeFilesAreComparedToTheirLastByte() throws Exception {
    Bytes zeros = new ArrayBytes(new byte[MIB + 3]);
    byte[] other = new byte[MIB + 3];
    other[MIB + 2] = 1;

    assertThat(PageComparison.same(zeros, zeros)).isTrue();
    assertThat(PageComparison.same(zeros, new ArrayBytes(other))).isFalse();
    assertThat(PageComparison.same(new ArrayBytes(new byte[MIB]), zeros)).isFalse();
  }
}
