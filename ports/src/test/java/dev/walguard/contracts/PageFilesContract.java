package dev.walguard.contracts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.PlainLeaf;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link PageFiles}, with the pages, cells and rows that it hands out. */
public interface PageFilesContract extends Contract {
  private static List<Cell> cells(Pages pages, int number) throws IOException {
    TreePage page = pages.tree(number).orElseThrow();
    assertThat(page.tidy()).isTrue();
    if (page.leaf()) {
      return page.cells();
    }
    List<Cell> all = new ArrayList<>();
    for (Cell divider : page.cells()) {
      all.addAll(cells(pages, divider.child()));
    }
    all.addAll(cells(pages, page.rightChild()));
    return all;
  }

  @Test
  default void theRowsThatSqliteWroteAreOnThePagesInOrder() throws IOException {
    Path file = copy(NOTES + notes(1, 30));
    int root = root(file, "notes");
    try (PageFiles.PageFile image = port(PageFiles.class).open(file)) {
      FileHeader header = port(PageFiles.class).header(image);
      Pages pages = image.pages(header.geometry());
      assertThat(pages.count()).isEqualTo(header.pageCount());
      List<Cell> cells = cells(pages, root);
      assertThat(cells)
          .extracting(Cell::rowid)
          .isEqualTo(LongStream.rangeClosed(1, 30).boxed().toList());
      assertThat(cells.get(6).values(1000))
          .containsExactly(SqlValue.NULL, SqlValue.text(body(7), UTF_8));
      assertThat(
              Stream.of(
                  pages.tree(0),
                  pages.tree(pages.count() + 1),
                  pages.plainLeaf(root),
                  pages.carve(0)))
          .allMatch(Optional::isEmpty);
      assertThat(pages.link(pages.count() + 1)).isEqualTo(-1);
      assertThat(pages.startsWithPointerMap()).isFalse();
    }
  }

  @Test
  default void aPlainLeafSaysWhatItsCellsSayAndAZeroedPageIsNoTree() throws IOException {
    Path file = copy(NOTES + notes(5, 6));
    setPage(file, 3, new byte[512]);
    try (PageFiles.PageFile image = port(PageFiles.class).open(file)) {
      Pages pages = image.pages(port(PageFiles.class).header(image).geometry());
      Cell second = pages.tree(2).orElseThrow().cells().get(1);
      CRC32C sum = new CRC32C();
      second.writeTo(sum::update);
      PlainLeaf leaf = pages.plainLeaf(2).orElseThrow();
      assertThat(List.of((long) leaf.cells(), leaf.rowid(1), (long) leaf.size(1), leaf.checksum(1)))
          .containsExactly(2L, 6L, second.size(), sum.getValue());
      assertThat(pages.tree(3)).isEmpty();
      assertThat(pages.trunk(3)).contains(new Pages.Trunk(0, List.of()));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  default void sqliteReadsAndApprovesAFileThatWasWrittenOrExtended(boolean extend)
      throws IOException {
    PageFiles images = port(PageFiles.class);
    String create = "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT)";
    Path old = copy(create + ";" + notes(1, 2));
    Path file = extend ? old : port(ScratchSpace.class).in(ground().folder()).newFile();
    try (PageFiles.PageFile source = images.open(old)) {
      FileHeader header = images.header(source);
      try (PageFiles.NewPageFile image =
          extend
              ? images.extend(file, header.geometry(), 1)
              : images.create(file, header.geometry(), 1)) {
        PageFiles.NewTree notes = image.tree(image.root(0), true);
        notes.appendLeaf(source.pages(header.geometry()), 2, 2);
        for (int id = 3; id <= 40; id++) {
          notes.append(images.row(id, Entry.of(0, null, body(id)).values()));
        }
        notes.finish();
        PageFiles.NewTree schema = image.tree(1, true);
        schema.append(
            images.row(1, Entry.of(0, "table", "notes", "notes", image.root(0), create).values()));
        schema.finish();
        image.finish(header);
      }
    }
    assertThat(
            port(IntegrityChecker.class)
                .inspect(file, IntegrityChecker.Reading.COPY, Progress.NONE)
                .complaints())
        .isEmpty();
    assertThat(rows(file, "notes")).hasSize(40).contains("2|" + body(2), "40|" + body(40));
  }

  @Test
  default void aHeaderIsWrittenWithItsMagicAndAnEmptyFileReadsAsZeros() throws IOException {
    PageFiles images = port(PageFiles.class);
    Path file = copy(NOTES);
    FileHeader wanted = images.header(bytes(file)).toBuilder().userVersion(7).build();
    images.writeHeader(file, wanted.toBuilder().magic(false).build());
    assertThat(images.header(bytes(file))).isEqualTo(wanted);
    assertThat(images.header(Bytes.NONE)).isEqualTo(Sheets.NO_HEADER);
  }

  @Test
  default void pagesCanBeReadFromBytesThatAreInNoFile() throws IOException {
    Path file = copy(NOTES + notes(1, 30));
    int root = root(file, "notes");
    Bytes content = bytes(file);
    ground().write(file, new byte[0]);

    PageFiles pageFiles = port(PageFiles.class);
    Pages pages = pageFiles.pages(content, pageFiles.header(content).geometry());

    assertThat(cells(pages, root))
        .extracting(Cell::rowid)
        .isEqualTo(LongStream.rangeClosed(1, 30).boxed().toList());
  }
}
