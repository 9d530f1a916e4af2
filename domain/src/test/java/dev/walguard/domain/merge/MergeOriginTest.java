package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests merges into a database that another SQLite, or an extension, has written. */
class MergeOriginTest extends RetiredWalTestBase {
  private static final int APPLICATIONS_VERSION = 3_031_000;
  private static final int OWN_VERSION = 3_050_000;

  /** The merge's SQLite writes its own version into the header, and tokenizes these differently. */
  private void mergeWithANewerSqlite(Set<Long> differingDocuments) {
    app.program.hook(
        call ->
            switch (call.name()) {
              case "IntegrityChecker.version" -> OWN_VERSION;
              case "IntegrityChecker.documentsWith" -> differingDocuments;
              case "Merger.merging" -> {
                Object result = call.proceed();
                setVersion((Path) call.arguments().get(0), OWN_VERSION);
                yield result;
              }
              default -> call.proceed();
            });
  }

  private void setVersion(Path file, int version) throws IOException {
    Sheets sheets = Sheets.read(new ArrayBytes(disk.read(file)));
    sheets.header = sheets.header.toBuilder().libraryVersion(version).build();
    disk.write(file, sheets.bytes());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theApplicationsVersionIsKeptAndAnIndexThatItMayRejectIsNamed(boolean differs)
      throws Exception {
    create(World.NOTES + TAGS + "CREATE VIRTUAL TABLE search USING fts5(body, content='notes');");
    setVersion(db.main(), APPLICATIONS_VERSION);
    lose(wal(World.note("a")));
    world.outsideCrashesAfter(tag(9, "current"));
    mergeWithANewerSqlite(differs ? Set.of(1L) : Set.of());

    assertThat(only(app.rescue()).doubts())
        .hasSize(differs ? 1 : 0)
        .allMatch(
            doubt -> doubt.startsWith("Full-text index search was rebuilt by another version"));
    assertThat(world.tables().header.libraryVersion()).isEqualTo(APPLICATIONS_VERSION);
  }

  @Test
  void pagesWhoseReservedBytesCannotBeComputedAreNotMergedInto() throws Exception {
    Tables tables = Tables.of(World.WAL + TWO_TABLES);
    tables.header = tables.header.toBuilder().reservedBytes(4).build();
    world.save(tables.sheets());
    byte[] retired = wal(World.note("a"));
    disk.write(db.wal(), wal(tag(9, "current")));
    for (int page = 1; page <= tables.sheets().count(); page++) {
      disk.patch(db.main(), page * Sheets.PAGE_SIZE - 1L, new byte[] {1});
    }
    capture(retired, based());
    Map<Path, String> before = world.files();

    assertThat(World.assertRefused(Cause.MISSING_EXTENSION, app::rescue))
        .hasMessageContaining("reserved bytes");
    assertThat(world.files()).isEqualTo(before);
  }
}
