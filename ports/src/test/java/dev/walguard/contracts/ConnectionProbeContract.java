package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link ConnectionProbe}. */
public interface ConnectionProbeContract extends Contract {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  default void aConnectionJoinsOnlyAWalThatThereIsAndKnowsItsSchema(boolean wal)
      throws IOException {
    database(db().main(), (wal ? WAL : "") + NOTES + "PRAGMA user_version = 7");
    try (Ground.Client client = ground().connect(db().main())) {
      assertThat(client.own().joinWal(false)).isEqualTo(wal);
      assertThat(ground().exists(db().wal())).isEqualTo(wal);
      SchemaMap map = client.own().schemaMap().orElseThrow();
      assertThat(map)
          .extracting(SchemaMap::wal, SchemaMap::userVersion, SchemaMap::encoding)
          .containsExactly(wal, 7, 1);
      assertThat(map.rows()).extracting(SchemaRow::name).containsExactly("notes", "by_body");
      assertThat(client.own().inspect().complaints()).isEmpty();
    }
  }

  @Test
  default void aTouchOpensTheWalToo() throws IOException {
    database(db().main(), WAL + NOTES);
    try (Ground.Client client = ground().connect(db().main())) {
      assertThat(ground().exists(db().wal())).isFalse();
      client.own().touchWal();
      assertThat(ground().exists(db().wal())).isTrue();
    }
  }

  @Test
  default void aNewDatabaseHasNoSchemaMapAndAZeroedPageIsFound() throws IOException {
    try (Ground.Client client = ground().connect(db().main())) {
      assertThat(client.own().schemaMap()).isEmpty();
    }
    setPage(db().main(), root(database(db().main(), NOTES), "notes"), new byte[512]);
    try (Ground.Client client = ground().connect(db().main())) {
      assertThat(client.own().inspect().complaints()).isNotEmpty();
    }
  }
}
