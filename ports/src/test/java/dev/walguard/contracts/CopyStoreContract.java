package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.model.Progress;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@link CopyStore}. */
public interface CopyStoreContract extends Contract {
  private Path save(CopyStore.CopyKind kind, int second, String text) throws IOException {
    return port(CopyStore.class)
        .save(
            new CopyStore.Place(db().sideFolder(), kind, owner()),
            NOON.plusSeconds(second),
            Map.of(CopyStore.MAIN, bytesOf(text)),
            Progress.NONE);
  }

  @Test
  default void theSameBytesAreKeptOnceButTheNewestBackupIsAlwaysTheLastOneTaken()
      throws IOException {
    for (CopyStore.CopyKind kind : CopyStore.CopyKind.values()) {
      Path first = save(kind, 1, "a");
      Path second = save(kind, 2, "b");
      assertThat(save(kind, 3, "b")).isEqualTo(second);
      Path again = save(kind, 4, "a");
      assertThat(port(CopyStore.class).list(db().sideFolder(), kind))
          .isEqualTo(
              kind == CopyStore.CopyKind.BACKUPS
                  ? List.of(first, second, again)
                  : List.of(again, second));
    }
  }

  @Test
  default void aCopyThatWasChangedFailsItsCheckAndStandsInForNoOther() throws IOException {
    CopyStore copies = port(CopyStore.class);
    Path copy = save(CopyStore.CopyKind.FORENSIC, 1, "a");
    copies.verify(copy);
    ground().write(copy.resolve(CopyStore.MAIN), new byte[] {'b'});
    assertThatThrownBy(() -> copies.verify(copy)).isInstanceOf(IOException.class);
    Path whole = save(CopyStore.CopyKind.FORENSIC, 2, "a");
    copies.remove(copy);
    assertThat(copies.list(db().sideFolder(), CopyStore.CopyKind.FORENSIC)).containsExactly(whole);
    assertThat(text(whole.resolve(CopyStore.MAIN))).isEqualTo("a");
  }
}
