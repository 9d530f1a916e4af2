package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.HistoryStores;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** {@link HistoryStores}. Its folder store keeps the {@link HistoryStoreContract}. */
public interface HistoryStoresContract extends Contract, HistoryStoreContract {
  @Override
  default HistoryStore store() throws IOException {
    return port(HistoryStores.class).open(ground().folder().resolve("history").toString(), owner());
  }

  @Test
  default void aFolderIsNotCreatedWhereItsDiskMayBeUnmounted() throws IOException {
    Path disk = ground().folder().resolve("disk");
    try (HistoryStore store =
        port(HistoryStores.class).open(disk.resolve("history").toString(), owner())) {
      assertThatThrownBy(() -> store.create("a/1", Bytes.NONE)).isInstanceOf(IOException.class);
    }
    assertThat(ground().exists(disk)).isFalse();
  }
}
