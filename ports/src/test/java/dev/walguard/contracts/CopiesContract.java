package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.Copies;
import dev.walguard.ports.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@link Copies}. */
public interface CopiesContract extends Contract {
  private Path shelve(Copies.Shelf shelf, int second, String text) throws IOException {
    return port(Copies.class)
        .save(
            new Copies.Place(db().sideFolder(), shelf, owner()),
            NOON.plusSeconds(second),
            Map.of(Copies.MAIN, bytesOf(text)),
            Watch.NONE);
  }

  @Test
  default void theSameBytesAreKeptOnceButTheNewestBackupIsAlwaysTheLastOneTaken()
      throws IOException {
    for (Copies.Shelf shelf : Copies.Shelf.values()) {
      Path first = shelve(shelf, 1, "a");
      Path second = shelve(shelf, 2, "b");
      assertThat(shelve(shelf, 3, "b")).isEqualTo(second);
      Path again = shelve(shelf, 4, "a");
      assertThat(port(Copies.class).list(db().sideFolder(), shelf))
          .isEqualTo(
              shelf == Copies.Shelf.BACKUPS
                  ? List.of(first, second, again)
                  : List.of(again, second));
    }
  }

  @Test
  default void aCopyThatWasChangedFailsItsCheckAndStandsInForNoOther() throws IOException {
    Copies copies = port(Copies.class);
    Path copy = shelve(Copies.Shelf.FORENSIC, 1, "a");
    copies.verify(copy);
    ground().write(copy.resolve(Copies.MAIN), new byte[] {'b'});
    assertThatThrownBy(() -> copies.verify(copy)).isInstanceOf(IOException.class);
    Path whole = shelve(Copies.Shelf.FORENSIC, 2, "a");
    copies.remove(copy);
    assertThat(copies.list(db().sideFolder(), Copies.Shelf.FORENSIC)).containsExactly(whole);
    assertThat(text(whole.resolve(Copies.MAIN))).isEqualTo("a");
  }
}
