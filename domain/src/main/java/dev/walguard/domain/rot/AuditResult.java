package dev.walguard.domain.rot;

import dev.walguard.domain.MessageText;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.PageTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How a database's pages compare with the last state that its recorder has saved.
 *
 * @param damaged the pages that are proven to have changed without a commit
 * @param unexplained the pages that differ, but may have been written while nothing was recording
 * @param damageEntries the history's damage entries that have not been reverted
 */
public record AuditResult(
    HistoryRecords.State state, BitSet damaged, BitSet unexplained, List<Long> damageEntries) {
  /** The name under which pages that belong to no table are grouped. */
  public static final String NO_TABLE = "";

  /** Groups pages by their table. An index's pages count for its table. */
  public static Map<String, List<Integer>> byTable(
      BitSet pages, PageTable table, List<SchemaRow> schema) {
    Map<Integer, String> names = new HashMap<>(Map.of(1, "sqlite_schema"));
    schema.stream()
        .filter(row -> row.root() > 1)
        .forEach(row -> names.put(row.root(), row.table()));
    return pages.stream()
        .boxed()
        .collect(
            Collectors.groupingBy(
                page -> names.getOrDefault(table.root(page), NO_TABLE),
                TreeMap::new,
                Collectors.toList()));
  }

  /** Says that these pages of a table have changed without a commit, as a sentence. */
  public static String describe(String table, List<Integer> pages) {
    return "%s of %s changed on the disk without a commit, first page %d."
        .formatted(
            MessageText.count(pages.size(), "page"),
            table.equals(NO_TABLE) ? "the file's free space or page maps" : "table " + table,
            pages.get(0));
  }

  /** One lossless finding for each table with damaged pages. */
  public List<Finding> damageFindings() {
    return byTable(damaged, state.pages(), state.schema()).entrySet().stream()
        .map(
            table ->
                Finding.damage(
                    Finding.Kind.ROT,
                    table.getKey(),
                    describe(table.getKey(), table.getValue()),
                    /* lossless= */ true))
        .toList();
  }

  /** The findings that a repair cannot help with. */
  public List<Finding> otherFindings(Path database) {
    List<Finding> findings = new ArrayList<>();
    for (long entry : damageEntries) {
      findings.add(
          Finding.problem(
              Finding.Kind.ROT,
              "The application has rewritten a page that was damaged, so some rows may have wrong values. The history has the right ones. To put them back, run: "
                  + revertCommand(database, entry)));
    }
    if (!unexplained.isEmpty()) {
      findings.add(
          Finding.note(
              Finding.Kind.UNCHECKED,
              "Could not check %s against the history: nothing was recording when the file changed after commit %d, so damage cannot be told from a write. The history keeps the earlier content."
                  .formatted(
                      MessageText.count(unexplained.cardinality(), "page"),
                      state.head().number())));
    }
    return findings;
  }

  public static String revertCommand(Path database, long entry) {
    return MessageText.command("revert", database, "--commit", entry);
  }
}
