package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Progress;
import dev.walguard.model.SetAsideRow;
import dev.walguard.ports.engine.SideTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** {@link SideTables}. */
public interface SideTablesContract extends Contract {
  @Test
  default void setAsideRowsUpdateInsertAndDelete() throws IOException {
    Path database =
        copy(
            NOTES
                + notes(1, 2)
                + "CREATE TABLE side(walguard_reason, walguard_rowid, id, body); INSERT INTO side VALUES ('', 1, 1, 'one'), ('gone', 2, 2, ''), ('', 3, 3, 'three')");
    SideTables.SideTable side = new SideTables.SideTable("side", Optional.of("notes"));
    List<SetAsideRow> listed = new ArrayList<>();
    port(SideTables.class).rows(database, side, "gone"::equals, listed::add);
    assertThat(listed)
        .extracting(SetAsideRow::current)
        .containsExactly(List.of(1L, body(1)), List.of(2L, body(2)), List.of());

    SideTables.Result result =
        port(SideTables.class)
            .resolve(
                database,
                List.of(new SideTables.Resolution(side, OptionalLong.empty(), true)),
                "gone"::equals,
                Progress.NONE);

    assertThat(result).isEqualTo(new SideTables.Result(3, 0));
    assertThat(rows(database, "notes")).containsExactly("1|one", "3|three");
  }
}
