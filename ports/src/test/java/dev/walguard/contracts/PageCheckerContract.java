package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.PageChecker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** {@link PageChecker}. */
public interface PageCheckerContract extends Contract {
  @Test
  default void aStaleIndexAndAZeroedRootAreNeverProvenSound() throws IOException {
    Path file = copy(NOTES + notes(1, 2));
    behindTheBackOf(file, "by_body", notes(3, 3));
    assertThat(tablesInDoubt(file)).isIn(Optional.empty(), Optional.of(Set.of("notes")));
    setPage(file, root(file, "notes"), new byte[512]);
    assertThat(tablesInDoubt(file)).isEmpty();
  }

  private Optional<Set<String>> tablesInDoubt(Path file) throws IOException {
    return port(PageChecker.class)
        .inReadTransaction(
            file,
            IntegrityChecker.Reading.COPY,
            Progress.NONE,
            transaction -> transaction.checkPages(bytes(file)));
  }
}
