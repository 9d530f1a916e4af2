package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.ports.CaptureManifest;
import dev.walguard.ports.Captures;
import dev.walguard.ports.Copies;
import dev.walguard.ports.FileStamp;
import dev.walguard.ports.ImmutableCaptureManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link Captures}. */
public interface CapturesContract extends Contract {
  private static ImmutableCaptureManifest.Builder manifest(int second) {
    return CaptureManifest.builder()
        .time(NOON.plusSeconds(second))
        .cause("deleted_wal")
        .witnessed(true)
        .main(new FileStamp(1, 2, 3, 4))
        .born(9)
        .salts(-5)
        .frames(6)
        .commits(2);
  }

  @Test
  default void capturesAreListedOldestFirstAndTheSameOneIsKeptOnce() throws IOException {
    Captures captures = port(Captures.class);
    Path later =
        captures.save(
            db(), owner(), manifest(5).build(), bytesOf("b"), Optional.of(bytesOf("main")));
    Path earlier =
        captures.save(db(), owner(), manifest(1).build(), bytesOf("a"), Optional.empty());
    assertThat(captures.save(db(), owner(), manifest(9).build(), bytesOf("a"), Optional.empty()))
        .isEqualTo(earlier);
    List<Captures.Stored> stored = captures.list(db(), true);
    assertThat(stored)
        .containsExactly(
            new Captures.Stored(
                earlier,
                Optional.of(manifest(1).build()),
                false,
                Captures.Mark.NEW,
                Optional.empty()),
            new Captures.Stored(
                later,
                Optional.of(manifest(5).build()),
                true,
                Captures.Mark.NEW,
                Optional.empty()));
    assertThat(text(stored.get(1).wal()) + text(stored.get(1).main())).isEqualTo("bmain");
    assertThat(
            captures.save(
                db(),
                owner(),
                manifest(9).cause("replaced").build(),
                bytesOf("a"),
                Optional.empty()))
        .isNotEqualTo(earlier);
  }

  @Test
  default void aCaptureKeepsItsMarkShowsAChangedByteAndCanBeRemovedTwice() throws IOException {
    Captures captures = port(Captures.class);
    Path capture =
        captures.save(db(), owner(), manifest(1).build(), bytesOf("a"), Optional.empty());
    Captures.Mark merged =
        new Captures.Mark(
            Captures.State.MERGED,
            Optional.of(db().sideFolder().resolve("forensic/x")),
            Optional.of(db().sideFolder().resolve("forensic/y")));
    captures.mark(capture, owner(), merged);
    ground().write(capture.resolve(Copies.WAL), new byte[] {'b'});
    assertThat(captures.list(db(), false))
        .extracting(Captures.Stored::mark, Captures.Stored::fault)
        .containsExactly(tuple(merged, Optional.empty()));
    assertThat(captures.list(db(), true).get(0).fault()).isPresent();
    assertThatThrownBy(() -> captures.verify(capture)).isInstanceOf(IOException.class);
    captures.remove(capture);
    captures.remove(capture);
    assertThat(captures.list(db(), true)).isEmpty();
  }
}
