package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** {@link SchemaMaps}. */
public interface SchemaMapsContract extends Contract {
  @Test
  default void theLastMapComesBackWhole() throws IOException {
    SchemaMaps maps = port(SchemaMaps.class);
    assertThat(maps.read(db())).isEmpty();
    SchemaMap map =
        new SchemaMap(
            2,
            3,
            -4,
            5,
            true,
            List.of(new SchemaRow("index", "a \"\né", "t", 7, Optional.empty())));
    maps.write(db(), owner(), new SchemaMap(1, 1, 0, 0, false, List.of()));
    maps.write(db(), owner(), map);
    assertThat(maps.read(db())).contains(map);
    maps.remove(db());
    maps.remove(db());
    assertThat(maps.read(db())).isEmpty();
  }
}
