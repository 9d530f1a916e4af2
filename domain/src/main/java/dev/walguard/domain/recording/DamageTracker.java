package dev.walguard.domain.recording;

import dev.walguard.domain.rot.AuditResult;
import dev.walguard.domain.rot.DamageNotes;
import dev.walguard.domain.rot.PageContents;
import dev.walguard.domain.rot.PageHasher;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.PageTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Keeps pages that have changed without a commit out of a history.
 *
 * <p>A damaged page is not recorded, so the history keeps its right content for a repair. If a
 * commit rewrites such a page, the damage cannot be left out any more. It then gets an entry of its
 * own just before that commit, which a revert can take back row by row.
 */
final class DamageTracker {
  private final DamageNotes notes;
  private final PageTable table;
  private final Supplier<List<SchemaRow>> schema;
  private final PageHasher hasher = new PageHasher();
  private final List<String> unreported = new ArrayList<>();

  /** The damaged pages that the last comparison of all pages found. */
  private BitSet present = new BitSet();

  DamageTracker(DamageNotes notes, PageTable table, Supplier<List<SchemaRow>> schema) {
    this.notes = notes;
    this.table = table;
    this.schema = schema;
  }

  /** Whether the files lack a page that a new image would need. */
  boolean isPresent() {
    return !present.isEmpty();
  }

  /** Returns the sentences about damage that was found since the last call. */
  List<String> takeReports() {
    List<String> reports = List.copyOf(unreported);
    unreported.clear();
    return reports;
  }

  /**
   * Takes in all pages that differ from the history although no commit has written them. Returns
   * false if they look like a copy that was written over the file.
   */
  boolean accept(BitSet differing, PageContents.Source files) throws IOException {
    if (!PageContents.areDamage(differing, files, table.pageCount())) {
      return false;
    }
    for (int page : notes.pages().keySet()) {
      if (!differing.get(page)) {
        notes.removePage(page);
      }
    }
    for (int page : differing.stream().toArray()) {
      byte[] content = files.page(page);
      if (PageContents.isPlausible(page, content)) {
        notes.setPage(page, content);
      }
    }
    BitSet added = (BitSet) differing.clone();
    added.andNot(present);
    report(added);
    present = differing;
    return true;
  }

  /**
   * Whether a commit may have carried the damage in this page along. SQLite cannot have used a page
   * that does not look like one, and it does not read a free page.
   */
  boolean mayBeCarriedAlong(int page, byte[] damaged) {
    return table.root(page) != 0 && PageContents.isPlausible(page, damaged);
  }

  /** Records these damaged pages as an entry, before the change that rewrites them. */
  void recordEntry(
      HistoryWriter writer, BitSet pages, Map<Integer, byte[]> damaged, PageContents.Source others)
      throws IOException {
    report(pages);
    PageContents.Source after =
        page -> pages.get(page) ? Objects.requireNonNull(damaged.get(page)) : others.page(page);
    writer.write(
        new Change(
            Change.Kind.DAMAGE,
            writer.head().pageSize(),
            table.pageCount(),
            pages.stream().toArray(),
            after,
            Change.RecordedPages.GONE,
            writer.position()));
    // Make the entry durable before noting its number as damaged. If a crash lost the entry, an
    // ordinary commit would get that number, and would be taken for damage.
    writer.seal(Optional.empty());
    notes.addCommit(writer.head().number());
    for (int page : pages.stream().toArray()) {
      notes.removePage(page);
    }
    present.andNot(pages);
  }

  /**
   * Called before a gap or a branch is recorded, with the pages that may differ. It removes those
   * that still have their known damage, and records an entry for those that have been rewritten.
   */
  void separateKnownDamage(
      HistoryWriter writer, Change.Kind kind, BitSet candidates, PageContents.Source files)
      throws IOException {
    Map<Integer, byte[]> known = notes.pages();
    BitSet rewritten = new BitSet();
    present = new BitSet();
    for (Map.Entry<Integer, byte[]> damaged : known.entrySet()) {
      int page = damaged.getKey();
      byte[] now = files.page(page);
      if (kind == Change.Kind.BRANCH
          || page > table.pageCount()
          || now.length != damaged.getValue().length
          || hasher.of(page, now).matches(table.hash(page))) {
        notes.removePage(page);
      } else if (Arrays.equals(now, damaged.getValue())) {
        candidates.clear(page);
        present.set(page);
      } else if (mayBeCarriedAlong(page, damaged.getValue())) {
        rewritten.set(page);
      } else {
        notes.removePage(page);
      }
    }
    if (!rewritten.isEmpty()) {
      recordEntry(writer, rewritten, known, files);
    }
  }

  /** The first damage entry that the commit after {@code head} includes; zero if there is none. */
  long firstEntry(CommitRecord head, boolean reread, boolean nextIsDamage) throws IOException {
    long first = head.origin().firstDamage();
    if (first != 0 && reread) {
      first = notes.commits().stream().findFirst().orElse(0L);
    }
    return first == 0 && nextIsDamage ? head.number() + 1 : first;
  }

  private void report(BitSet pages) {
    AuditResult.byTable(pages, table, schema.get())
        .forEach((name, ofTable) -> unreported.add(AuditResult.describe(name, ofTable)));
  }
}
