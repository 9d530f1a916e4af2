package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.PageLinks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@link PageLinks}. */
public interface PageLinksContract extends Contract {
  @Test
  default void everyPageIsReachedOnceFromARootOrTheFreelistAndEveryRowIsCounted()
      throws IOException {
    Path file =
        copy(
            NOTES
                + notes(1, 90)
                + "INSERT INTO notes VALUES (99, hex(zeroblob(900))); DELETE FROM notes WHERE id <= 30");
    Bytes content = bytes(file);
    Geometry geometry = new Geometry(512, 0, false);
    PageLinks links = port(PageLinks.class);
    List<Integer> reached = new ArrayList<>(List.of(1, root(file, "notes"), root(file, "by_body")));
    int rows = 0;
    for (int i = 0; i < reached.size(); i++) {
      byte[] page = content.read((reached.get(i) - 1) * 512L, 512);
      links.links(page, reached.get(i), geometry, reached::add);
      reached.remove(Integer.valueOf(0));
      rows += links.rows(page, reached.get(i));
    }
    for (int trunk = port(PageFiles.class).header(content).firstTrunk(); trunk != 0; ) {
      reached.add(trunk);
      trunk = links.freePages(content.read((trunk - 1) * 512L, 512), geometry, reached::add);
    }
    assertThat(reached)
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, (int) content.size() / 512).boxed().toList());
    assertThat(rows).isEqualTo(2 + 61 + 61);
  }

  @Test
  default void randomBytesGiveNoError() {
    Random random = new Random(1);
    byte[] page = new byte[512];
    assertThatCode(
            () -> {
              for (int i = 0; i < 20_000; i++) {
                random.nextBytes(page);
                page[0] = (byte) List.of(2, 5, 10, 13).get(i % 4).intValue();
                IntStream.range(4, 100).forEach(at -> page[2 * at] &= 1);
                port(PageLinks.class).links(page, 2, new Geometry(512, 0, false), link -> {});
                port(PageLinks.class).freePages(page, new Geometry(512, 0, false), link -> {});
              }
            })
        .doesNotThrowAnyException();
  }
}
