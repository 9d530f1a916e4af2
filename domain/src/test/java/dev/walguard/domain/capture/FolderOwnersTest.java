package dev.walguard.domain.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.fakes.Disk;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that deleted folders are created again with their owners and modes. */
class FolderOwnersTest {
  private final World world = new World();
  private final FileLookup lookup = world.app().get(FileLookup.class);
  private final PathChanges paths = world.app().get(PathChanges.class);
  private final DatabaseFiles db = new DatabaseFiles(Path.of("/data/a/b/app.db"));

  @Test
  void deletedFoldersGetTheirRecordedOwnersBack() throws Exception {
    Ownership outer = new Ownership(1, 2, 0755);
    Ownership inner = new Ownership(3, 4, 0700);
    paths.createFolder(db.folder().getParent(), outer);
    paths.createFolder(db.folder(), inner);
    List<Ownership> recorded = FolderOwners.of(lookup, db);
    world.disk.delete(db.folder().getParent());
    assertThat(FolderOwners.of(lookup, db)).isEmpty();

    FolderOwners.restore(paths, db, recorded, Ownership.PRIVATE);

    assertThat(FolderOwners.of(lookup, db)).containsExactly(inner, outer, Disk.OWNER, Disk.OWNER);
  }

  @ParameterizedTest
  @CsvSource({"600, 700", "640, 750", "664, 775", "404, 705"})
  void anUnrecordedFolderIsOpenToWhoeverMayReadTheDatabase(String file, String folder)
      throws Exception {
    world.disk.delete(Path.of("/"));
    FolderOwners.restore(paths, db, List.of(), new Ownership(5, 6, Integer.parseInt(file, 8)));
    assertThat(FolderOwners.of(lookup, db))
        .hasSize(4)
        .containsOnly(new Ownership(5, 6, Integer.parseInt(folder, 8)));
  }
}
