package dev.walguard.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** {@link OpenFiles} and {@link OpenFile}. */
public interface OpenFilesContract extends Contract {
  @Test
  default void openingCreatesNothingAndAReaderCannotWrite() throws IOException {
    assertThatThrownBy(() -> port(OpenFiles.class).open(db().main(), true))
        .isInstanceOf(NoSuchFileException.class);
    assertThat(ground().exists(db().main())).isFalse();
    try (OpenFile reader = port(OpenFiles.class).open(file("a", "abc"), false)) {
      assertThatThrownBy(() -> reader.write(0, new byte[1], 1)).isInstanceOf(IOException.class);
    }
  }

  @Test
  default void aDescriptorReadsWritesAndResizesInPlace() throws IOException {
    Path path = file("a", "abcdef");
    try (OpenFile file = port(OpenFiles.class).open(path, true)) {
      file.write(4, "XYZ-".getBytes(UTF_8), 3);
      assertThat(file.read(3, 100)).asString(UTF_8).isEqualTo("dXYZ");
      assertThat(file.read(100, 1)).isEmpty();
      file.resize(5);
      file.sync();
      assertThat(file.size()).isEqualTo(5);
      assertThat(file.facts().id()).isEqualTo(id(path));
    }
    assertThat(text(path)).isEqualTo("abcdX");
  }

  @Test
  default void aWriteLockKeepsEveryOtherDescriptorOutUntilItIsReleased() throws IOException {
    Path path = file("a", "abc");
    try (OpenFile one = port(OpenFiles.class).open(path, true);
        OpenFile other = port(OpenFiles.class).open(path, true)) {
      assertThat(one.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE)).isTrue();
      assertThat(other.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE)).isFalse();
      assertThat(other.tryLock(LockRange.WRITER, OpenFile.Lock.WRITE)).isTrue();
      one.unlock(LockRange.DATABASE);
      assertThat(other.tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE)).isTrue();
    }
  }

  @Test
  default void aDescriptorStaysWithItsFileThroughARenameAndAnUnlink() throws IOException {
    assumeTrue(ground().seesHolders(), "a held file cannot lose its name here");
    Path path = file("a", "abc");
    try (OpenFile file = port(OpenFiles.class).open(path, false)) {
      port(PathChanges.class).rename(path, db().main());
      assertThat(file.currentPath()).contains(db().main());
      port(PathChanges.class).remove(db().main());
      file("app.db", "another");
      assertThat(file.currentPath()).isEmpty();
      assertThat(file.facts().links()).isZero();
      assertThat(file.read(0, 9)).asString(UTF_8).isEqualTo("abc");
    }
  }

  @Test
  default void aReadLockOfItsOwnSeesSqlitesAndKeepsTheLastCloseFromCheckpointing()
      throws IOException {
    assumeTrue(ground().seesHolders(), "a descriptor has no locks of its own here");
    try (OpenFile main = port(OpenFiles.class).open(database(db().main(), WAL + NOTES), false)) {
      try (Ground.Client client = ground().connect(db().main())) {
        assertThat(main.lockedByAnother(LockRange.SHARED)).isEmpty();
        client.run(notes(1, 1));
        assertThat(main.lockedByAnother(LockRange.SHARED)).contains(OpenFile.Lock.READ);
        assertThat(main.lockedByThisProcess(LockRange.SHARED)).isTrue();
        assertThat(main.tryLock(LockRange.SHARED, OpenFile.Lock.READ)).isTrue();
      }
      assertThat(ground().exists(db().wal())).isTrue();
    }
  }

  @Test
  default void aMarkSurvivesWritesAndIsErasedByACopy() throws IOException {
    Path path = file("a", "abc".repeat(20));
    try (OpenFile file = port(OpenFiles.class).open(path, true);
        OpenFile.Mark mark = file.mark().orElse(null)) {
      assumeTrue(mark != null, "there are no marks here");
      file.write(0, new byte[30], 30);
      assertThat(mark.erased()).isFalse();
      file("a", "xyz".repeat(20));
      assertThat(mark.erased()).isTrue();
    }
  }
}
