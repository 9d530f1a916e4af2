package dev.walguard.domain.changes;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.install.UndoPoints;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Prepares the comparison of a database with a backup or any other copy. It works on private copies
 * of both.
 */
public final class CopiedStates {
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final UndoPoints undoPoints;
  private final BackupCatalog backupCatalog;
  private final FileLookup lookup;
  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;
  private final RowComparer rowComparer;

  public CopiedStates(
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      UndoPoints undoPoints,
      BackupCatalog backupCatalog,
      FileLookup lookup,
      PageFiles pageFiles,
      SchemaReader schemaReader,
      RowComparer rowComparer) {
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.undoPoints = undoPoints;
    this.backupCatalog = backupCatalog;
    this.lookup = lookup;
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
    this.rowComparer = rowComparer;
  }

  /** Copies a database that may be in use, or the folder of a backup or a forensic copy. */
  public Path copyOf(Workspace workspace, Path given) throws Refusal, IOException {
    Path source = lookup.resolve(given);
    FileFacts facts = lookup.stat(source).orElseThrow(() -> GuardErrors.noSuchFile(source));
    if (lookup.stat(source.resolve(CopyStore.MAIN)).isPresent()) {
      backupCatalog.requireWhole(source);
      return undoPoints.read(
          source,
          files ->
              workspace
                  .scratch()
                  .copyOf(files.content(/* withSidecars= */ true), workspace.progress()));
    }
    if (facts.kind() != FileFacts.Kind.FILE) {
      throw GuardErrors.notAFile(new DatabaseFiles(source));
    }
    return liveDatabaseReaderFactory
        .create(new DatabaseFiles(source))
        .take(workspace, /* withSidecars= */ true);
  }

  /** Compares {@code source} as the earlier state with {@code current}, a copy of the database. */
  ComparedStates compare(Workspace workspace, Path source, Path current, List<String> wanted)
      throws Refusal, IOException {
    Path before = copyOf(workspace, source);
    ComparedSchemas schemas =
        new ComparedSchemas(
            schemaReader,
            schemaOf(before, source.toString()),
            schemaOf(current, "The database"),
            wanted);
    List<RowComparer.Excerpt> added = onlyIn(schemas, schemas.after(), schemas.before());
    if (!added.isEmpty()) {
      rowComparer.extract(current, added, before, workspace.progress());
    }
    List<RowComparer.Excerpt> dropped = onlyIn(schemas, schemas.before(), schemas.after());
    Path after = dropped.isEmpty() ? current : copyOf(workspace, current);
    if (!dropped.isEmpty()) {
      rowComparer.extract(before, dropped, after, workspace.progress());
    }
    // A copy may have been made by VACUUM INTO, so its rowids say nothing.
    return new ComparedStates(
        before,
        after,
        schemas,
        schemas.tables(),
        /* sameRowids= */ false,
        schemas.opaqueTables().stream().map(ComparedStates::opaque).toList());
  }

  private static List<RowComparer.Excerpt> onlyIn(
      ComparedSchemas schemas, SchemaMap one, SchemaMap other) {
    return schemas.tables().stream()
        .filter(table -> ComparedSchemas.find(other.rows(), "table", table).isEmpty())
        .map(
            table ->
                RowComparer.Excerpt.withoutRows(
                    ComparedSchemas.find(one.rows(), "table", table).orElseThrow()))
        .toList();
  }

  private SchemaMap schemaOf(Path copy, String description) throws Refusal, IOException {
    if (lookup.size(copy) == 0) {
      return new SchemaMap(0, 1, 0, 0, /* wal= */ false, List.of());
    }
    return FileAnalysis.schemaOf(pageFiles, copy)
        .orElseThrow(
            () ->
                new Refusal(
                    Cause.CORRUPT,
                    description
                        + " cannot be read as a SQLite database, so nothing was compared."));
  }
}
