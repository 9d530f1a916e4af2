package dev.walguard.domain.check;

import dev.walguard.domain.snapshot.StableContent;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.PageChecker;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/**
 * Gives the result of SQLite's integrity check, in less time if the database is sound.
 *
 * <p>The {@link PageChecker} proves what it can, and SQLite checks the remaining tables in the same
 * read transaction. If anything is wrong or unproven after that, SQLite checks the whole file, so
 * that every complaint is SQLite's own.
 */
public final class FastCheck {
  /**
   * Opens a database's pages. It is called while SQLite's read transaction keeps them from
   * changing.
   */
  interface ContentSource {
    StableContent open() throws IOException;
  }

  private final PageChecker pageChecker;
  private final IntegrityChecker integrityChecker;
  private final PageFiles pageFiles;
  private final Workers workers;

  public FastCheck(
      PageChecker pageChecker,
      IntegrityChecker integrityChecker,
      PageFiles pageFiles,
      Workers workers) {
    this.pageChecker = pageChecker;
    this.integrityChecker = integrityChecker;
    this.pageFiles = pageFiles;
    this.workers = workers;
  }

  /** Checks one of walguard's private files. */
  public IntegrityChecker.Inspection inspectCopy(Path copy, Progress progress) throws IOException {
    return inspect(
        copy,
        IntegrityChecker.Reading.COPY,
        progress,
        () -> {
          PageFiles.PageFile file = pageFiles.open(copy);
          return new StableContent(file, file::close);
        });
  }

  /** Checks a file that is about to be published, and syncs it while the disk would be idle. */
  public IntegrityChecker.Inspection inspectAndFlush(Workspace workspace, Path copy)
      throws IOException {
    try (Workers.Pending<Path> flushed = workers.start(() -> workspace.flush(copy))) {
      IntegrityChecker.Inspection inspection = inspectCopy(copy, workspace.progress());
      flushed.join();
      return inspection;
    }
  }

  IntegrityChecker.Inspection inspect(
      Path database, IntegrityChecker.Reading reading, Progress progress, ContentSource source)
      throws IOException {
    Optional<IntegrityChecker.Inspection> proven;
    try {
      proven =
          pageChecker.inReadTransaction(
              database, reading, progress, transaction -> prove(transaction, source));
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      // SQLite meets the same obstacle if it is a real one, and reports it.
      proven = Optional.empty();
    }
    return proven.isPresent()
        ? proven.get()
        : integrityChecker.inspect(database, reading, progress);
  }

  private Optional<IntegrityChecker.Inspection> prove(
      PageChecker.ReadTransaction transaction, ContentSource source) throws IOException {
    try (StableContent content = source.open();
        Workers.Pending<Optional<Set<String>>> pages =
            workers.start(() -> transaction.checkPages(content.bytes()))) {
      boolean othersAreClean = transaction.inspect(transaction.tablesNeedingSql()).isClean();
      return pages
          .join()
          .filter(unused -> othersAreClean)
          .map(transaction::inspect)
          .filter(IntegrityChecker.Inspection::isClean);
    }
  }
}
