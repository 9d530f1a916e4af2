package dev.walguard.domain.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.sessions.SessionRows;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoreFileTest {
  private final World world = new World();
  private final App app = world.app();
  private final StoreFile file = app.get(StoreFile.class);

  @Test
  void onlyItsApplicationIdMakesADatabaseAStore() throws IOException {
    world.create(World.NOTES);
    assertThat(file.hasStoreApplicationId(world.db)).isFalse();

    Sheets sheets = world.sheets();
    sheets.header = sheets.header.toBuilder().applicationId(SessionRows.APPLICATION_ID).build();
    world.save(sheets);

    assertThat(file.hasStoreApplicationId(world.db)).isTrue();
    assertThat(file.isNoDatabase(world.db)).isFalse();
  }

  @Test
  void aFileWithoutAHeaderIsNoDatabaseUnlessItHadASchema() throws IOException {
    world.disk.write(world.db.main(), new byte[1024]);
    assertThat(file.isNoDatabase(world.db)).isTrue();

    app.get(SchemaMaps.class)
        .write(world.db, Disk.OWNER, new SchemaMap(1, 1, 0, 0, false, List.of()));

    assertThat(file.isNoDatabase(world.db)).isFalse();
  }

  @Test
  void aFileThatCannotBeReadSaysNothing() {
    assertThat(file.hasStoreApplicationId(world.db)).isFalse();
    assertThat(file.isNoDatabase(world.db)).isFalse();
  }
}
