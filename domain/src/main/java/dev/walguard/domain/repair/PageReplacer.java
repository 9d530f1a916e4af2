package dev.walguard.domain.repair;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.rot.PageContents;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares a damaged copy of a database with a recorded state, and makes copies with some of that
 * state's pages.
 */
public final class PageReplacer {
  private static final int MAX_NAMED_ROWS = 10;

  private final OpenFiles openFiles;
  private final PageFiles pageFiles;
  private final RowComparer rowComparer;

  public PageReplacer(OpenFiles openFiles, PageFiles pageFiles, RowComparer rowComparer) {
    this.openFiles = openFiles;
    this.pageFiles = pageFiles;
    this.rowComparer = rowComparer;
  }

  Path copyWith(Workspace workspace, Path damaged, Path recorded, int pageSize, BitSet pages)
      throws IOException {
    Path copy;
    try (PageFiles.PageFile original = pageFiles.open(damaged)) {
      copy = workspace.scratch().copyOf(original, workspace.progress());
    }
    try (PageFiles.PageFile source = pageFiles.open(recorded);
        OpenFile target = openFiles.open(copy, /* writable= */ true)) {
      for (int page : pages.stream().toArray()) {
        target.write(
            (page - 1L) * pageSize, PageContents.of(source, pageSize).page(page), pageSize);
      }
    }
    return copy;
  }

  /**
   * Returns the sets of pages that are worth replacing, the smallest first: the pages that no
   * longer look like any, and then also those of the damaged tables and indexes that differ.
   */
  List<BitSet> suspects(
      ExaminedSnapshot damaged, Path recorded, CommitRecord commit, HistoryRecords.State state)
      throws IOException {
    Set<String> objects =
        damaged.findings().stream()
            .filter(Finding::isProblem)
            .flatMap(finding -> finding.object().stream())
            .collect(Collectors.toSet());
    Set<Integer> roots =
        state.schema().stream()
            .filter(row -> objects.contains(row.name()))
            .map(SchemaRow::root)
            .collect(Collectors.toSet());
    BitSet destroyed = new BitSet();
    BitSet suspect = new BitSet();
    try (PageFiles.PageFile now = pageFiles.open(damaged.snapshot());
        PageFiles.PageFile then = pageFiles.open(recorded)) {
      for (int page = 1; page <= commit.pageCount(); page++) {
        byte[] content = PageContents.of(now, commit.pageSize()).page(page);
        if (!Arrays.equals(content, PageContents.of(then, commit.pageSize()).page(page))) {
          destroyed.set(
              page,
              !PageContents.isPlausible(page, content)
                  || (long) page * commit.pageSize() > now.size());
          suspect.set(page, destroyed.get(page) || roots.contains(state.pages().root(page)));
        }
      }
    }
    return Stream.of(destroyed, suspect).filter(pages -> !pages.isEmpty()).distinct().toList();
  }

  /**
   * Adds to each table's finding the keys of the rows that differ, if SQLite can read both
   * versions.
   */
  List<Finding> nameRows(List<Finding> findings, Path repaired, Path damaged, Progress progress)
      throws IOException {
    List<Finding> named = new ArrayList<>();
    for (Finding finding : findings) {
      String table = finding.object().orElse("");
      String rows =
          table.isEmpty() || table.startsWith("sqlite_")
              ? ""
              : describeRows(table, repaired, damaged, progress);
      named.add(
          Finding.damage(finding.kind(), table, finding.message() + rows, /* lossless= */ true));
    }
    return named;
  }

  private String describeRows(String table, Path repaired, Path damaged, Progress progress)
      throws IOException {
    List<String> keys = new ArrayList<>();
    try {
      long count =
          rowComparer.comparing(
              repaired,
              damaged,
              progress,
              differences -> {
                Optional<RowComparer.Listing> listing =
                    differences.list(
                        table,
                        new Merger.Sides(
                            /* withAncestor= */ true,
                            /* withCurrent= */ true,
                            /* sameRowids= */ true));
                if (listing.isPresent()) {
                  differences.rows(table, MAX_NAMED_ROWS, row -> keys.add(row.key()));
                }
                return listing.stream()
                    .flatMap(found -> found.groups().stream())
                    .mapToLong(RowComparer.Group::rows)
                    .sum();
              });
      return keys.isEmpty()
          ? ""
          : " That has changed %s, with the %s %s%s."
              .formatted(
                  MessageText.count(count, "row"),
                  count == 1 ? "key" : "keys",
                  String.join(", ", keys),
                  count > keys.size() ? " and others" : "");
    } catch (EngineFailure e) {
      return " SQLite cannot read all of its rows.";
    }
  }
}
