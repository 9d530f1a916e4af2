package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.FakeScratchSpace;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Holds the pages of a retired generation and of the current database for a test. Both start from
 * the same SQL script.
 */
final class RetiredWalPages {
  final World world = new World();
  final App app = world.app();
  Sheets retired;
  Sheets current;
  Progress progress = Progress.NONE;
  private WalRowExtractor.ExtractedRows found;

  RetiredWalPages(String script) throws IOException {
    retired = Tables.of(script).sheets();
    current = Tables.of(script).sheets();
  }

  /** Reads a WAL that has these of the retired generation's pages. */
  WalRowExtractor.ExtractedRows read(int... written) throws Exception {
    Path hybrid = world.db.folder().resolve("hybrid");
    world.disk.write(hybrid, retired.bytes());
    world.save(current);
    ScratchSpace.Scratch scratch = app.get(ScratchSpace.class).in(FakeScratchSpace.TEMPORARY);
    WalReader.Log log =
        new WalReader.Log(
            new ArrayBytes(new byte[0]),
            1,
            Sheets.PAGE_SIZE,
            0,
            IntStream.of(written).mapToObj(page -> new WalReader.Frame(page, true, 0, 0)).toList(),
            List.of());
    try (FileAnalysis analysis =
        app.get(FileAnalyzer.class)
            .analyze(
                new Workspace(scratch, Progress.NONE), world.db.main(), RecoverySources.NONE)) {
      found =
          app.get(WalRowReader.class).read(new Workspace(scratch, progress), hybrid, log, analysis);
      return found;
    } finally {
      assertThat(app.openFiles()).isEmpty();
    }
  }

  WalRowExtractor.ExtractedRows readAll() throws Exception {
    return read(IntStream.rangeClosed(1, retired.count()).toArray());
  }

  Tables result() throws IOException {
    return Tables.read(world.disk.read(found.file()));
  }

  /**
   * Every row that was found, as "table: values". A row that was set aside has only the start of
   * its reason.
   */
  List<String> rows() throws IOException {
    Tables tables = result();
    List<String> rows = new ArrayList<>();
    for (String table : tables.names()) {
      tables
          .rows(table)
          .forEach(
              row ->
                  rows.add(
                      table
                          + ": "
                          + row.replaceFirst("^\\d+\\|doubtful: (its table|the end)[^|]*", "$1")));
    }
    return rows;
  }
}
