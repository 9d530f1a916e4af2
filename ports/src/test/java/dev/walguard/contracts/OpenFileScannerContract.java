package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** {@link OpenFileScanner}. */
public interface OpenFileScannerContract extends Contract {
  @Test
  default void anotherProcessIsListedWithItsFileEvenAfterAnUnlink() throws IOException {
    assumeTrue(ground().seesHolders(), "there are no holders here");
    FileId wal = id(file("app.db-wal", "abc"));
    long pid = ground().holdElsewhere(db().wal());
    port(PathChanges.class).remove(db().wal());
    file("app.db-wal", "another");
    assertThat(port(OpenFileScanner.class).scan("app.db", Set.of()).descriptors())
        .filteredOn(found -> found.pid() == pid)
        .extracting(
            Descriptor::path,
            Descriptor::id,
            Descriptor::folder,
            Descriptor::own,
            Descriptor::writable)
        .containsExactly(
            tuple(
                db().wal().toString(),
                Optional.of(wal),
                Optional.of(id(ground().folder())),
                false,
                false));
    assertThat(port(OpenFileScanner.class).scanOwn("app.db", Set.of()).descriptors())
        .noneMatch(found -> found.pid() == pid);
  }

  @Test
  default void ourOwnRenamedFileIsKnownByIdentityCountedAndCanBeOpenedAgain() throws IOException {
    assumeTrue(ground().seesHolders(), "there are no holders here");
    FileId known = id(file("renamed", "abc"));
    OpenFileScanner descriptors = port(OpenFileScanner.class);
    try (OpenFile main = port(OpenFiles.class).open(file("app.db", ""), true);
        OpenFile held = port(OpenFiles.class).open(ground().folder().resolve("renamed"), true)) {
      assertThat(descriptors.scanOwn("app.db", Set.of()).descriptors())
          .extracting(Descriptor::id)
          .contains(Optional.of(main.facts().id()))
          .doesNotContain(Optional.of(known));
      Descriptor own =
          descriptors.scanOwn("app.db", Set.of(known)).descriptors().stream()
              .filter(found -> found.id().equals(Optional.of(known)))
              .findFirst()
              .orElseThrow();
      assertThat(own).extracting(Descriptor::own, Descriptor::writable).containsOnly(true);
      assertThat(id(own.handle())).isEqualTo(held.facts().id());
      assertThat(descriptors.countOwn(known)).hasValue(1);
      FileId unused = new FileId(known.device(), -1);
      assertThat(descriptors.countOwnOfEach(Set.of(known, unused)))
          .isEqualTo(Map.of(known, 1, unused, 0));
    }
    assertThat(descriptors.countOwn(known)).hasValue(0);
  }

  @Test
  default void whatIsKnownOfLockersIsTrue() throws IOException {
    FileId main = id(database(db().main(), WAL + NOTES));
    OpenFileScanner descriptors = port(OpenFileScanner.class);
    try (Ground.Client client = ground().connect(db().main())) {
      client.run(notes(1, 1));
      assertThat(descriptors.lockers(main).map(Set::size).orElse(1)).isOne();
    }
    assertThat(descriptors.lockers(main).orElse(Set.of())).isEmpty();
    assertThat(descriptors.scan("app.db", Set.of(main)).descriptors())
        .noneMatch(found -> found.id().equals(Optional.of(main)));
  }

  @Test
  default void aRenamedSidecarIsListedForAProcessThatHasTheDatabaseOpen() throws IOException {
    assumeTrue(ground().seesHolders(), "there are no holders here");
    try (OpenFile main = port(OpenFiles.class).open(file("app.db", ""), true);
        OpenFile wal = port(OpenFiles.class).open(file("app.db-wal.bak", ""), true)) {
      assertThat(port(OpenFileScanner.class).scanOwn("app.db", Set.of()).descriptors())
          .extracting(Descriptor::id)
          .contains(Optional.of(main.facts().id()), Optional.of(wal.facts().id()));
    }
  }

  @Test
  default void aMainFileThatWasRenamedAwayFromItsWalIsListedUntilItIsClosed() throws IOException {
    assumeTrue(ground().seesHolders(), "there are no holders here");
    OpenFileScanner scanner = port(OpenFileScanner.class);
    Optional<FileId> moved = Optional.of(id(file("anything", "")));
    try (OpenFile wal = port(OpenFiles.class).open(file("app.db-wal", ""), true)) {
      Descriptor found;
      try (OpenFile main =
          port(OpenFiles.class).open(ground().folder().resolve("anything"), true)) {
        found =
            scanner.scanOwn("app.db", Set.of()).descriptors().stream()
                .filter(descriptor -> descriptor.id().equals(moved))
                .findFirst()
                .orElseThrow();
        assertThat(scanner.isStillOpen(found)).isTrue();
      }
      assertThat(scanner.isStillOpen(found)).isFalse();
    }
  }
}
