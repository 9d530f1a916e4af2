package dev.walguard.domain.check;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.engine.SideTables;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the tables in which merges, repairs and reverts have set rows aside. It reads only the
 * schema, without SQLite.
 */
public final class SideTableFinder {
  private static final Pattern NAME =
      Pattern.compile("walguard_(?:(?:conflicts|aside)_(.+)|(?:rows|keyed)_.+)", Pattern.DOTALL);

  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final PageFiles pageFiles;

  public SideTableFinder(
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      DatabaseFileSet.Factory databaseFileSetFactory,
      PageFiles pageFiles) {
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.pageFiles = pageFiles;
  }

  public List<SideTables.SideTable> find(DatabaseFiles db, Progress progress)
      throws Refusal, IOException {
    return liveDatabaseReaderFactory
        .create(db)
        .read(
            progress,
            /* raw= */ true,
            (main, live) -> {
              try (DatabaseFileSet files =
                  databaseFileSetFactory.create(main, db.wal(), Optional.empty())) {
                Bytes content = files.content(/* withSidecars= */ true);
                FileHeader header = pageFiles.header(content);
                return header.magic() && Geometry.isPageSize(header.pageSize())
                    ? among(
                        FileAnalysis.schemaRows(
                            pageFiles.pages(content, header.geometry()), header))
                    : List.<SideTables.SideTable>of();
              }
            });
  }

  /** A note for a diagnosis, if there are such tables. */
  List<Finding> describe(DatabaseFiles db, Progress progress) throws Refusal, IOException {
    List<String> tables =
        find(db, progress).stream()
            .map(side -> side.table().orElse(side.name()))
            .distinct()
            .toList();
    return tables.isEmpty()
        ? List.of()
        : List.of(
            Finding.note(
                Finding.Kind.CONFLICTS,
                "Rows of %s were set aside, and wait for your decision. To see them, run: %s"
                    .formatted(
                        String.join(", ", tables), MessageText.command("conflicts", db.main()))));
  }

  /** A second side table of one table has a number at the end of its name. */
  private static List<SideTables.SideTable> among(List<SchemaRow> schema) {
    List<String> tables =
        schema.stream().filter(row -> row.type().equals("table")).map(SchemaRow::name).toList();
    List<SideTables.SideTable> found = new ArrayList<>();
    for (SchemaRow row : schema) {
      Matcher name = NAME.matcher(row.name());
      if (row.type().equals("table")
          && name.matches()
          && row.sql().orElse("").contains("walguard_reason")) {
        found.add(
            new SideTables.SideTable(
                row.name(),
                Stream.ofNullable(name.group(1))
                    .flatMap(table -> Stream.of(table, table.replaceFirst("_\\d+$", "")))
                    .filter(tables::contains)
                    .findFirst()));
      }
    }
    return found;
  }
}
