package dev.walguard.domain.salvage;

import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Reads the rows on a WAL's own pages into a new database, for when there is no sound main file to
 * apply that WAL to.
 */
public final class WalRowReader {
  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;
  private final IntegrityChecker integrityChecker;
  private final SqlRepairs sqlRepairs;

  public WalRowReader(
      PageFiles pageFiles,
      SchemaReader schemaReader,
      IntegrityChecker integrityChecker,
      SqlRepairs sqlRepairs) {
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
    this.integrityChecker = integrityChecker;
    this.sqlRepairs = sqlRepairs;
  }

  /**
   * Extracts the rows into a new database.
   *
   * @param mainWithWal any main file, with the WAL's frames applied to it
   * @param current the database as it is now, which helps to tell which table a page belongs to
   */
  public WalRowExtractor.ExtractedRows read(
      Workspace workspace, Path mainWithWal, WalReader.Log log, FileAnalysis current)
      throws IOException {
    try (PageFiles.PageFile pageFile = pageFiles.open(mainWithWal)) {
      FileHeader header = pageFiles.header(pageFile);
      if (!header.magic()
          || header.pageSize() != log.pageSize()
          || !header.charset().equals(current.header().charset())) {
        throw new IOException(
            "the deleted WAL has another page size or encoding than the database, so it belongs to a different database");
      }
      return new WalRowExtractor(
              pageFiles,
              schemaReader,
              integrityChecker,
              sqlRepairs,
              workspace,
              pageFile.pages(header.geometry()),
              header,
              current.pageScan())
          .extract(log, current.schema());
    }
  }
}
