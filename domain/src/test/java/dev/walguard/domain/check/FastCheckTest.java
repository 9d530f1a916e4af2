package dev.walguard.domain.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.snapshot.StableContent;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.PageChecker;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which results of the page checker count as proof, and when SQLite checks the whole file. */
class FastCheckTest implements PageChecker, PageChecker.ReadTransaction {
  private static final IntegrityChecker.Inspection CLEAN =
      new IntegrityChecker.Inspection(List.of(), List.of(), false);

  private final World world = new World();
  private final App app = world.app();
  private final List<String> inspectedTables = new ArrayList<>();
  private final AtomicInteger wholeChecks = new AtomicInteger();
  private final AtomicInteger releases = new AtomicInteger();
  private Workers.Task<Optional<Set<String>>> pages = () -> Optional.of(Set.of("doubted"));
  private String damagedTable = "";

  @Override
  public <T> T inReadTransaction(
      Path database, IntegrityChecker.Reading reading, Progress progress, Work<T> work)
      throws IOException {
    return work.run(this);
  }

  @Override
  public Set<String> tablesNeedingSql() {
    return Set.of("computed");
  }

  @Override
  public Optional<Set<String>> checkPages(Bytes content) throws IOException {
    return pages.call();
  }

  @Override
  public IntegrityChecker.Inspection inspect(Set<String> tables) {
    inspectedTables.addAll(tables);
    return tables.contains(damagedTable)
        ? new IntegrityChecker.Inspection(List.of(), List.of(damagedTable), false)
        : CLEAN;
  }

  private IntegrityChecker.Inspection check() throws IOException {
    world.create(World.NOTES);
    app.program.hook(
        call -> {
          wholeChecks.addAndGet(call.name().equals("IntegrityChecker.inspect") ? 1 : 0);
          return call.proceed();
        });
    return new FastCheck(
            this, app.get(IntegrityChecker.class), app.get(PageFiles.class), app.get(Workers.class))
        .inspect(
            world.db.main(),
            IntegrityChecker.Reading.COPY,
            Progress.NONE,
            () -> new StableContent(Bytes.NONE, releases::incrementAndGet));
  }

  @Test
  void sqliteChecksOnlyTheTablesThatWereNotProven() throws IOException {
    assertThat(check()).isEqualTo(CLEAN);
    assertThat(inspectedTables).containsExactly("computed", "doubted");
    assertThat(wholeChecks).hasValue(0);
    assertThat(releases).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"computed", "doubted"})
  void aComplaintAboutAnyTableHasSqliteCheckTheWholeFile(String table) throws IOException {
    damagedTable = table;
    assertThat(check()).isEqualTo(CLEAN);
    assertThat(wholeChecks).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void pagesThatAreUnprovenOrUnreadableHaveSqliteCheckTheWholeFile(boolean unreadable)
      throws IOException {
    pages =
        () -> {
          if (unreadable) {
            throw new IOException("Input/output error");
          }
          return Optional.empty();
        };
    check();
    assertThat(wholeChecks).hasValue(1);
    assertThat(releases).hasValue(1);
  }

  @Test
  void aCancelledCheckIsNotRepeated() {
    pages =
        () -> {
          throw new InterruptedIOException();
        };
    assertThatThrownBy(this::check).isInstanceOf(InterruptedIOException.class);
    assertThat(wholeChecks).hasValue(0);
  }
}
