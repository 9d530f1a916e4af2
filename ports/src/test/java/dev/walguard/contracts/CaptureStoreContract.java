package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link CaptureStore}. */
public interface CaptureStoreContract extends Contract {
  private static ImmutableCaptureManifest.Builder manifest(int second) {
    return CaptureManifest.builder()
        .time(NOON.plusSeconds(second))
        .cause("deleted_wal")
        .witnessed(true)
        .main(new FileStamp(1, 2, 3, 4))
        .born(9)
        .salts(-5)
        .frames(6)
        .commits(2)
        .lostFrames(3)
        .concurrent(true)
        .owner(new Ownership(7, 8, 0640))
        .addFolders(new Ownership(7, 8, 02750))
        .expires(NOON.plusSeconds(99));
  }

  @Test
  default void capturesAreListedOldestFirstAndTheSameOneIsKeptOnce() throws IOException {
    CaptureStore captures = port(CaptureStore.class);
    Path later =
        captures.save(
            db().sideFolder(),
            db(),
            owner(),
            manifest(5).build(),
            bytesOf("b"),
            Optional.of(bytesOf("main")),
            older -> false);
    Path earlier =
        captures.save(
            db().sideFolder(),
            db(),
            owner(),
            manifest(1).build(),
            bytesOf("a"),
            Optional.empty(),
            older -> false);
    assertThat(
            captures.save(
                db().sideFolder(),
                db(),
                owner(),
                manifest(9).build(),
                bytesOf("a"),
                Optional.empty(),
                older -> true))
        .isEqualTo(earlier);
    List<CaptureStore.Stored> stored = captures.list(db().sideFolder(), true);
    assertThat(stored)
        .containsExactly(
            new CaptureStore.Stored(
                earlier,
                Optional.of(manifest(1).build()),
                false,
                CaptureStore.CaptureStatus.NEW,
                Optional.empty()),
            new CaptureStore.Stored(
                later,
                Optional.of(manifest(5).build()),
                true,
                CaptureStore.CaptureStatus.NEW,
                Optional.empty()));
    assertThat(text(stored.get(1).wal()) + text(stored.get(1).main())).isEqualTo("bmain");
    assertThat(
            captures.save(
                db().sideFolder(),
                db(),
                owner(),
                manifest(9).build(),
                bytesOf("a"),
                Optional.empty(),
                older -> false))
        .isNotEqualTo(earlier);
  }

  @Test
  default void aCaptureKeepsItsMarkShowsAChangedByteAndCanBeRemovedTwice() throws IOException {
    CaptureStore captures = port(CaptureStore.class);
    Path capture =
        captures.save(
            db().sideFolder(),
            db(),
            owner(),
            manifest(1).build(),
            bytesOf("a"),
            Optional.empty(),
            older -> false);
    CaptureStore.CaptureStatus merged =
        new CaptureStore.CaptureStatus(
            CaptureStore.State.MERGED,
            Optional.of(db().sideFolder().resolve("forensic/x")),
            Optional.of(db().sideFolder().resolve("forensic/y")));
    captures.setStatus(capture, owner(), merged);
    ground().write(capture.resolve(CopyStore.WAL), new byte[] {'b'});
    assertThat(captures.list(db().sideFolder(), false))
        .extracting(CaptureStore.Stored::status, CaptureStore.Stored::fault)
        .containsExactly(tuple(merged, Optional.empty()));
    assertThat(captures.list(db().sideFolder(), true).get(0).fault()).isPresent();
    assertThatThrownBy(() -> captures.verify(capture)).isInstanceOf(IOException.class);
    captures.remove(capture);
    captures.remove(capture);
    assertThat(captures.list(db().sideFolder(), true)).isEmpty();
  }

  @Test
  default void theFolderThatHoldsARootIsNeverCreated() {
    Path root = ground().folder().resolve("deleted/app.db.walguard");

    assertThatThrownBy(
            () ->
                port(CaptureStore.class)
                    .save(
                        root,
                        db(),
                        owner(),
                        manifest(1).build(),
                        bytesOf("a"),
                        Optional.empty(),
                        older -> false))
        .isInstanceOf(IOException.class);
    assertThat(ground().exists(root.getParent())).isFalse();
  }

  @Test
  default void aRootNamesOtherRootsAndIsRemovedOnlyOnceItIsEmpty() throws IOException {
    CaptureStore captures = port(CaptureStore.class);
    Path root = ground().folder().resolve("root");
    Path capture =
        captures.save(
            root,
            db(),
            owner(),
            manifest(1).build(),
            bytesOf("a"),
            Optional.empty(),
            older -> false);
    assertThat(captures.databaseOf(capture)).isEqualTo(db().main());
    captures.setOtherRoots(root, List.of(db().sideFolder()));
    captures.tidy(root, NOON);
    captures.verify(capture);
    captures.remove(capture);
    captures.tidy(root, NOON);
    assertThat(captures.roots(ground().folder())).containsExactly(root);
    assertThat(captures.otherRoots(root)).containsExactly(db().sideFolder());

    captures.setOtherRoots(root, List.of());
    captures.tidy(root, NOON);

    assertThat(captures.roots(ground().folder())).isEmpty();
  }
}
