package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.fakes.Sheets;
import org.junit.jupiter.api.Test;

/** Tests reading the header of a main file by its path. */
class MainFileHeadersTest extends RetiredWalFixture {
  @Test
  void onlyADatabaseHasAHeader() throws Exception {
    assertThat(app.get(MainFileHeaders.class).read(db.main())).contains(world.sheets().header);
    disk.write(db.main(), new byte[Sheets.PAGE_SIZE]);
    assertThat(app.get(MainFileHeaders.class).read(db.main())).isEmpty();
  }
}
