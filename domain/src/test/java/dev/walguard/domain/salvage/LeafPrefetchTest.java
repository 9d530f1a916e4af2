package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The oracle is a scan on one thread. The fake worker runs to its end at once, so the walk takes
 * every later leaf from the prefetch.
 */
class LeafPrefetchTest {
  private static final int ROWS = 1600;

  private final AnalysisFixture fixture = new AnalysisFixture();

  enum Damage {
    NONE,
    ZEROED_LEAF,
    CYCLE,
    POINTER_OUT_OF_THE_FILE,
    LEAF_REACHED_TWICE,
    INDEX_LEAF_IN_THE_TABLE;

    void applyTo(Sheets sheets) {
      int root = sheets.root("people");
      List<Integer> leaves = sheets.leaves("people");
      int lastParent = root;
      while (!leaves.contains(sheets.tree(lastParent).rightChild())) {
        lastParent = sheets.tree(lastParent).rightChild();
      }
      Sheet.Tree parent = sheets.tree(lastParent);
      switch (this) {
        case NONE -> {}
        case ZEROED_LEAF -> AnalysisFixture.zeroLeaf(sheets, "people", leaves.size() - 20);
        case CYCLE -> sheets.set(lastParent, parent.withRightChild(root));
        case POINTER_OUT_OF_THE_FILE -> sheets.set(lastParent, parent.withRightChild(-5));
        case LEAF_REACHED_TWICE -> sheets.set(lastParent, parent.withRightChild(leaves.get(300)));
        case INDEX_LEAF_IN_THE_TABLE ->
            sheets.set(lastParent, parent.withRightChild(sheets.leaves("by_name").get(300)));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aScanFindsTheSameWithAndWithoutThePrefetch(Damage damage) throws Exception {
    Sheets sheets = people();
    damage.applyTo(sheets);
    try (FileAnalysis analysis = fixture.of(sheets)) {
      Pages pages = analysis.pageScan().pages;
      PageScan alone =
          PageScan.of(pages, Optional.empty(), analysis.header(), analysis.schema(), Progress.NONE);

      assertThat(describe(analysis.pageScan())).isEqualTo(describe(alone));
    }
  }

  @Test
  void theWalkDoesNotReadAPrefetchedLeafAgain() throws Exception {
    Sheets sheets = people();
    try (FileAnalysis analysis = fixture.of(sheets)) {
      Pages pages = analysis.pageScan().pages;
      List<Object> readByTheWalk = new ArrayList<>();
      Pages observed = intercept(pages, readByTheWalk::add);

      scan(analysis, observed, pages);

      List<Integer> leaves = sheets.leaves("people");
      assertThat(readByTheWalk)
          .contains(leaves.get(0))
          .doesNotContain(leaves.get(leaves.size() - 1));
    }
  }

  @Test
  void thePrefetchDoesNotFollowACycle() throws Exception {
    Sheets sheets = people();
    Damage.CYCLE.applyTo(sheets);
    try (FileAnalysis analysis = fixture.of(sheets)) {
      List<Integer> prefetched = new ArrayList<>();
      LeafPrefetch.Reader reader =
          new LeafPrefetch.Reader(
              fixture.app.get(Workers.class),
              intercept(analysis.pageScan().pages, prefetched::add));

      new LeafPrefetch(reader, analysis.pageScan().tables().get(0)).close();

      assertThat(prefetched).isNotEmpty().doesNotHaveDuplicates();
    }
  }

  @Test
  void aFailureOfThePrefetchLosesNoLeaf() throws Exception {
    Sheets sheets = people();
    int unreadable = sheets.leaves("people").get(350);
    try (FileAnalysis analysis = fixture.of(sheets)) {
      Pages pages = analysis.pageScan().pages;
      Pages failing =
          intercept(
              pages,
              page -> {
                if (page == unreadable) {
                  throw new IOException("Input/output error");
                }
              });

      assertThat(scan(analysis, pages, failing).tables())
          .extracting(table -> table.digest.rows())
          .containsExactly((long) ROWS);
    }
  }

  private interface LeafRead {
    void of(int page) throws IOException;
  }

  private static Sheets people() throws IOException {
    return AnalysisFixture.file(
        AnalysisFixture.PEOPLE + AnalysisFixture.BY_NAME + AnalysisFixture.people(ROWS));
  }

  private PageScan scan(FileAnalysis analysis, Pages walked, Pages prefetched) throws IOException {
    LeafPrefetch.Reader reader =
        new LeafPrefetch.Reader(fixture.app.get(Workers.class), prefetched);
    return PageScan.of(
        walked, Optional.of(reader), analysis.header(), analysis.schema(), Progress.NONE);
  }

  private static Pages intercept(Pages pages, LeafRead before) {
    return StandIns.replacing(
        Pages.class,
        pages,
        "plainLeaf",
        arguments -> {
          int page = (Integer) arguments[0];
          before.of(page);
          return pages.plainLeaf(page);
        });
  }

  private static List<List<Object>> describe(PageScan scan) {
    return scan.trees.stream()
        .map(
            tree ->
                List.<Object>of(
                    tree.digest,
                    tree.rowidSum,
                    tree.pagesInGaps,
                    tree.reached.stream().map(CellRange::page).toList(),
                    tree.gaps.stream().map(gap -> gap.page() + " " + gap.kind()).toList()))
        .toList();
  }
}
