package dev.walguard.domain.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which rollback journal is applied to a main file that has lost its path. */
class CommittedContentTest extends RetiredWalFixture {
  private byte[] committed;
  private byte[] uncommitted;
  private OpenFile main;

  @BeforeEach
  void spillATransaction() throws IOException {
    world.create(World.NOTES + World.notes(1, 1));
    committed = disk.read(db.main());
    BitSet pages = new BitSet();
    pages.set(1, 3);
    disk.write(
        db.journal(),
        FakeFormats.journal(false, new ArrayBytes(committed), Sheets.PAGE_SIZE, pages));
    world.create(World.NOTES + World.notes(1, 2));
    uncommitted = disk.read(db.main());
    main = app.program.open(db.main(), false);
  }

  /** The fake scan lists no journals, so this one adds the descriptor on a moved journal. */
  private void holdJournal(Program program, boolean writable) throws IOException {
    Path moved = Path.of("/data/moved");
    disk.rename(db.journal(), moved);
    app.program.hook(
        call -> {
          Object result = call.proceed();
          if (result instanceof OpenFileScanner.Scan scan) {
            List<Descriptor> all = new ArrayList<>(scan.descriptors());
            all.add(
                new Descriptor(
                    program.pid,
                    "holder",
                    false,
                    writable,
                    moved,
                    "/data/app.db-journal",
                    Optional.empty(),
                    Optional.empty()));
            return new OpenFileScanner.Scan(all, List.of(), Optional.empty());
          }
          return result;
        });
  }

  private byte[] read() throws IOException {
    return app.get(CommittedContent.class).read(db, main, ArrayBytes::all);
  }

  @Test
  void theJournalAtThePathIsAppliedOnlyWhileNoOtherMainFileIsThere() throws Exception {
    renameOver();
    assertThat(read()).isEqualTo(uncommitted);
    delete("main");
    assertThat(read()).isEqualTo(committed);
    disk.delete(db.journal());
    assertThat(read()).isEqualTo(uncommitted);
  }

  @ParameterizedTest
  @CsvSource({"true, true, true", "true, false, false", "false, true, false"})
  void aHeldJournalIsAppliedOnlyIfTheHolderOfTheLostFileWritesIt(
      boolean sameProcess, boolean writable, boolean applied) throws Exception {
    gateway.open(db.main(), true);
    renameOver();
    other.open(db.main(), true);
    holdJournal(sameProcess ? gateway : other, writable);
    assertThat(read()).isEqualTo(applied ? committed : uncommitted);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aHeldJournalIsIgnoredIfItsProcessAlsoWritesTheReplacement(boolean writable)
      throws Exception {
    gateway.open(db.main(), true);
    renameOver();
    gateway.open(db.main(), writable);
    holdJournal(gateway, true);
    assertThat(read()).isEqualTo(writable ? uncommitted : committed);
  }
}
