package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.store.SidecarLinkStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HolderClassifierTest {
  private static final FileId FOLDER = new FileId(1, 1);
  private static final FileId MAIN = new FileId(1, 2);
  private static final FileId WAL = new FileId(1, 3);
  private static final FileId OTHER = new FileId(1, 9);

  private static List<Holder> classify(Descriptor... descriptors) {
    return classify(List.of(), descriptors);
  }

  private static List<Holder> classify(
      List<SidecarLinkStore.LinkPair> kept, Descriptor... descriptors) {
    Generation atPath = new Generation(Optional.of(MAIN), Optional.of(WAL), Optional.empty());
    return new HolderClassifier(
            new DatabaseFiles(Path.of("/srv/a.db")), Optional.of(FOLDER), atPath, kept)
        .holders(List.of(descriptors));
  }

  private static Descriptor held(long pid, String path, FileId id, FileId folder) {
    return new Descriptor(
        pid,
        "app",
        false,
        true,
        Path.of("fd"),
        path,
        Optional.ofNullable(id),
        Optional.ofNullable(folder));
  }

  @Test
  void identityAloneSaysWhetherASidecarIsRetired() {
    assertThat(
            classify(
                held(1, "/srv/a.db-wal", WAL, FOLDER), held(2, "/srv/a.db-wal", OTHER, FOLDER)))
        .extracting(Holder::retired)
        .containsExactly(false, true);
  }

  @Test
  void aCandidateThatCouldNotBeExaminedCountsAsRetired() {
    assertThat(classify(held(1, "/srv/a.db-wal", null, FOLDER)))
        .extracting(Holder::retired)
        .containsExactly(true);
  }

  @Test
  void aSidecarUnderAnotherNameBelongsToTheMainFileThatTheSameProcessHolds() {
    assertThat(
            classify(
                held(1, "/data/x", MAIN, null),
                held(1, "/data/x-wal", OTHER, null),
                held(2, "/data/x-wal", OTHER, null)))
        .extracting(Holder::pid, Holder::role, Holder::retired)
        .containsExactly(tuple(1L, Holder.Role.MAIN, false), tuple(1L, Holder.Role.WAL, true));
  }

  @Test
  void theSameNameInAnotherFolderAndAnotherNameInThisOneAreOtherDatabases() {
    assertThat(
            classify(
                held(1, "/srv/a.db-wal", OTHER, OTHER), held(1, "/srv/b.db-wal", OTHER, FOLDER)))
        .isEmpty();
  }

  @Test
  void whereTheFolderIsUnknownTheWholePathDecides() {
    assertThat(
            classify(
                held(1, "/srv/a.db", OTHER, null),
                held(2, "/srv/a.db-shm", OTHER, null),
                held(3, "/opt/a.db-shm", OTHER, null)))
        .extracting(Holder::pid, Holder::role, Holder::retired)
        .containsExactly(tuple(1L, Holder.Role.MAIN, true), tuple(2L, Holder.Role.SHM, true));
  }

  @Test
  void aRenamedSidecarIsKnownByItsLinkOnlyInAProcessThatHasTheMainFile() {
    FileId wal = new FileId(1, 4);
    FileId shm = new FileId(1, 5);
    List<SidecarLinkStore.LinkPair> kept =
        List.of(
            new SidecarLinkStore.LinkPair(Path.of("one"), wal, Optional.of(shm)),
            new SidecarLinkStore.LinkPair(Path.of("two"), new FileId(1, 6), Optional.empty()));
    assertThat(
            classify(
                kept,
                held(1, "/srv/a.db", MAIN, FOLDER),
                held(1, "/srv/x", wal, FOLDER),
                held(1, "/srv/y", shm, FOLDER),
                held(1, "/srv/z", OTHER, FOLDER),
                held(1, "/srv/unexamined", null, FOLDER),
                held(2, "/srv/x", wal, FOLDER)))
        .extracting(Holder::pid, Holder::role, Holder::retired)
        .containsExactly(
            tuple(1L, Holder.Role.MAIN, false),
            tuple(1L, Holder.Role.WAL, true),
            tuple(1L, Holder.Role.SHM, true));
  }
}
