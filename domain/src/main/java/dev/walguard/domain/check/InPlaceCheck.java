package dev.walguard.domain.check;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.LiveContent;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.StableContent;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Optional;

/**
 * Runs the integrity checks on a database where it is, provided that opening it changes no file.
 *
 * <p>{@code split} says whether a process may hold a retired WAL. SQLite must then not open the
 * sidecars at the path, and nothing is checked.
 */
public final class InPlaceCheck {
  private interface Check {
    IntegrityChecker.Inspection run(OpenFile main, IntegrityChecker.Reading reading)
        throws IOException;
  }

  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final FileLookup lookup;
  private final HeaderReader headerReader;
  private final PageFiles pageFiles;
  private final IntegrityChecker integrityChecker;
  private final FastCheck fastCheck;
  private final LiveContent liveContent;

  public InPlaceCheck(
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      FileLookup lookup,
      HeaderReader headerReader,
      PageFiles pageFiles,
      IntegrityChecker integrityChecker,
      FastCheck fastCheck,
      LiveContent liveContent) {
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.lookup = lookup;
    this.headerReader = headerReader;
    this.pageFiles = pageFiles;
    this.integrityChecker = integrityChecker;
    this.fastCheck = fastCheck;
    this.liveContent = liveContent;
  }

  Optional<IntegrityChecker.Inspection> inspect(DatabaseFiles db, Progress progress, boolean split)
      throws Refusal, IOException {
    progress.step("checking", 0, 0);
    return inPlace(
        db,
        progress,
        split,
        (main, mode) ->
            fastCheck.inspect(
                db.main(),
                mode,
                progress,
                () ->
                    mode == IntegrityChecker.Reading.SHARED
                        ? liveContent.open(db, main)
                        : new StableContent(main, () -> {})));
  }

  /** Runs only the checks whose duration does not grow with the size of the file. */
  Optional<IntegrityChecker.Inspection> probe(DatabaseFiles db, Progress progress, boolean split)
      throws Refusal, IOException {
    return inPlace(db, progress, split, (main, mode) -> integrityChecker.probe(db.main(), mode));
  }

  /**
   * Runs a check on the database itself. Returns empty if only a copy can be checked, for example
   * because opening the file would create, change or delete a sidecar.
   */
  private Optional<IntegrityChecker.Inspection> inPlace(
      DatabaseFiles db, Progress progress, boolean split, Check check) throws Refusal, IOException {
    LiveDatabaseReader reader = liveDatabaseReaderFactory.create(db);
    return reader.read(
        progress,
        /* raw= */ false,
        (main, live) -> {
          if (split
              || headerReader.database(main).isEmpty()
              || isLongerThanHeaderDeclares(db, main)) {
            return Optional.<IntegrityChecker.Inspection>empty();
          }
          Optional<IntegrityChecker.Reading> mode = reader.inPlace(live);
          return mode.isPresent()
              ? Optional.of(check.run(main, mode.get()))
              : Optional.<IntegrityChecker.Inspection>empty();
        });
  }

  /**
   * Whether the file is longer than its header declares. SQLite would not check the extra pages.
   */
  private boolean isLongerThanHeaderDeclares(DatabaseFiles db, OpenFile main) throws IOException {
    FileHeader header = pageFiles.header(main);
    long declared = (long) header.pageCount() * header.pageSize();
    return lookup.size(db.wal()) == 0
        && header.pageCountIsCurrent()
        && declared > 0
        && main.size() > declared;
  }
}
