package dev.walguard.fakes;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.PageChecker;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Proves nothing, which the port allows. The fakes' pages are not SQLite's, so every check goes to
 * the fake engine.
 */
public final class FakePageChecker implements PageChecker, PageChecker.ReadTransaction {
  @Override
  public <T> T inReadTransaction(
      Path database, IntegrityChecker.Reading reading, Progress progress, Work<T> work)
      throws IOException {
    return work.run(this);
  }

  @Override
  public Set<String> tablesNeedingSql() {
    return Set.of();
  }

  @Override
  public Optional<Set<String>> checkPages(Bytes content) {
    return Optional.empty();
  }

  @Override
  public IntegrityChecker.Inspection inspect(Set<String> tables) {
    return new IntegrityChecker.Inspection(List.of(), List.copyOf(tables), false);
  }
}
