package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@link RowCounter}. */
public interface RowCounterContract extends Contract {
  @Test
  default void eachTableThatIsAskedForIsCounted() throws IOException {
    RowCounter counter = port(RowCounter.class);
    Path file =
        copy(
            NOTES
                + "CREATE TABLE tags(name); INSERT INTO tags VALUES ('a'); INSERT INTO tags VALUES ('b')");

    assertThat(counter.outline(file, IntegrityChecker.Reading.COPY).schema())
        .extracting(SchemaRow::name)
        .containsExactly("notes", "by_body", "tags");
    assertThat(
            counter.count(
                file, IntegrityChecker.Reading.COPY, List.of("notes", "tags"), Progress.NONE))
        .isEqualTo(Map.of("notes", 0L, "tags", 2L));
  }
}
