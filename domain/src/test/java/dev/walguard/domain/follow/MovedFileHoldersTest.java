package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.FileId;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how the holders of a main file are found after its folder was renamed. */
class MovedFileHoldersTest extends RetiredWalFixture {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachDescriptorOfTheFilesHolderIsListedOnce(boolean moved) throws Exception {
    connect(gateway, "a");
    FileId main = facts(db.main()).id();
    Map<Holder.Role, FileId> files =
        Map.of(
            Holder.Role.MAIN, main,
            Holder.Role.WAL, facts(db.wal()).id(),
            Holder.Role.SHM, facts(db.shm()).id());
    if (moved) {
      disk.rename(db.folder(), Path.of("/moved"));
    }
    assertThat(app.get(MovedFileHolders.class).scan(db, Set.of(main)))
        .hasSize(3)
        .allSatisfy(
            holder -> {
              assertThat(holder.identity()).contains(files.get(holder.role()).toString());
              assertThat(holder.pid()).isEqualTo(gateway.pid);
              assertThat(holder.retired()).isEqualTo(moved);
            });
  }
}
