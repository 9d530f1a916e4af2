package dev.walguard.domain.check;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.PagesOfOwner;
import dev.walguard.domain.salvage.SqliteVersions;
import dev.walguard.domain.salvage.VersionDifferences;
import dev.walguard.domain.snapshot.ReservedBytes;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.model.Rung;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.PageFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What is wrong with one copy of a database, and the repair steps ({@link Rung}s) that could help,
 * least invasive first. {@link DamageAssessor} creates it.
 */
public final class DamageAssessment implements AutoCloseable {
  /** When to run SQLite's integrity check in addition to walguard's own page analysis. */
  public enum Depth {
    /** Only if the page analysis finds nothing that must be repaired first. */
    AS_NEEDED,
    /** Whenever SQLite can open the copy, so that all damage is reported. */
    THOROUGH,
    /** In parallel with the page analysis, because the copy is expected to be sound. */
    VERIFYING
  }

  private static final Pattern NEWER_FULL_TEXT_FORMAT =
      Pattern.compile("invalid fts5 file format|unrecognized (option|parameter)");

  public final Path file;
  public final FileAnalysis analysis;
  public final FileOrigin origin;
  public final VersionDifferences versionDifferences;
  public final List<Finding> findings = new ArrayList<>();
  public final List<Rung> rungs = new ArrayList<>();
  public final Set<String> staleIndexes = new LinkedHashSet<>();
  public final Set<RecordLayout> suspectTables = new LinkedHashSet<>();
  public final Set<SchemaReader.VirtualTable> fullText = new LinkedHashSet<>();
  public final Set<String> rtrees = new LinkedHashSet<>();
  public final List<Finding> wrongChecksums = new ArrayList<>();
  private final List<Finding> complaints = new ArrayList<>();
  private final Set<SchemaReader.VirtualTable> reportedFullText = new HashSet<>();
  private boolean pagesWrong;

  DamageAssessment(
      Path file, FileAnalysis analysis, FileOrigin origin, VersionDifferences versionDifferences) {
    this.file = file;
    this.analysis = analysis;
    this.origin = origin;
    this.versionDifferences = versionDifferences;
  }

  public List<Finding> problems() {
    return findings.stream().filter(Finding::isProblem).toList();
  }

  /** Whether pages are wrong in a way that no SQL statement could have made them. */
  boolean pagesAreDamaged() {
    return pagesWrong
        || analysis.headerReconstructed()
        || analysis.needsSalvage()
        || analysis.needsRebuild();
  }

  @Override
  public void close() {
    analysis.close();
  }

  boolean sqliteCanHelp(Depth depth) {
    boolean opens =
        !analysis.headerReconstructed()
            && analysis.rejectedSchemaRows().isEmpty()
            && !analysis.schemaBroken();
    return opens && (depth == Depth.THOROUGH || !pagesAreDamaged());
  }

  void checkPageChecksums(PageFiles pageFiles) throws IOException {
    if (origin.reservedBytes() != ReservedBytes.CHECKSUMS) {
      return;
    }
    for (PagesOfOwner wrong :
        analysis.pagesFailing(page -> ReservedBytes.hasRightChecksum(pageFiles, page))) {
      String message =
          "The checksum is wrong on %s of %s, first on page %d, so SQLite's checksum VFS will not read there. Either bytes were changed, or a SQLite without that VFS wrote them.%s"
              .formatted(
                  MessageText.count(wrong.pages().size(), "page"),
                  wrong.owner().isEmpty() ? "the file's own structures" : wrong.owner(),
                  wrong.pages().get(0),
                  wrong.holdData() ? " The values there may be wrong." : "");
      wrongChecksums.add(
          Finding.damage(Finding.Kind.RESERVED_BYTES, wrong.owner(), message, !wrong.holdData()));
    }
  }

  void checkFullText(IntegrityChecker integrityChecker, Progress progress) throws IOException {
    List<SchemaReader.VirtualTable> tables =
        analysis.virtualTables().stream().filter(SchemaReader.VirtualTable::fullText).toList();
    if (!tables.isEmpty()) {
      addComplaints(integrityChecker.inspectFullText(file, tables, progress));
    }
    for (SchemaReader.VirtualTable table : analysis.virtualTables()) {
      if (!table.fullText()
          && !table.rtree()
          && !Set.of("fts5vocab", "fts4aux", "fts3tokenize", "dbstat").contains(table.module())) {
        complaints.add(
            unchecked(
                "table "
                    + table.name()
                    + ": its module, "
                    + table.module()
                    + ", is not one that walguard can check"));
      }
    }
  }

  void addComplaints(IntegrityChecker.Inspection inspection) throws IOException {
    boolean explained = pagesAreDamaged();
    inspection.unchecked().forEach(what -> complaints.add(unchecked(what)));
    for (IntegrityChecker.Complaint complaint : inspection.complaints()) {
      switch (complaint.topic()) {
        case INDEX -> addStaleIndex(complaint);
        case RULE -> addConstraintViolation(complaint);
        case FULL_TEXT -> {
          for (SchemaReader.VirtualTable table : analysis.virtualTables()) {
            if (table.fullText() && table.name().equals(complaint.object())) {
              addDamagedFullText(table, complaint);
            }
          }
        }
        case ROUNDING -> complaints.add(VersionDifferences.roundingNote(complaint.object()));
        case RTREE -> addDamagedRtree(complaint.object());
        case PAGES -> addDamagedPages(complaint, explained);
      }
    }
  }

  private void addStaleIndex(IntegrityChecker.Complaint complaint) throws IOException {
    Optional<RecordLayout> table =
        layoutOf(complaint.object()).flatMap(index -> layoutOf(index.table()));
    if (table.filter(layout -> analysis.isBroken(layout.name())).isPresent()) {
      return;
    }
    if (versionDifferences.explainIndex(complaint.object())) {
      addVersionDifferenceNote("index " + complaint.object());
      return;
    }
    table.ifPresent(suspectTables::add);
    staleIndexes.add(complaint.object());
    analysis.checkAgainstIndex(complaint.object());
    String message =
        "Index " + complaint.object() + " does not match its table (" + complaint.text() + ").";

    complaints.add(
        Finding.damage(
            Finding.Kind.INDEX,
            complaint.object(),
            message,
            !complaint.text().startsWith("non-unique")));
  }

  private void addConstraintViolation(IntegrityChecker.Complaint complaint) {
    Optional<RecordLayout> table =
        layoutOf(complaint.object())
            .or(
                () ->
                    analysis.shapes().stream()
                        .filter(
                            layout ->
                                layout.kind() != RecordLayout.Kind.INDEX
                                    && complaint.object().startsWith(layout.name() + "."))
                        .max(Comparator.comparingInt(layout -> layout.name().length())));
    table.ifPresent(suspectTables::add);
    complaints.add(
        Finding.damage(
            Finding.Kind.CONSTRAINT,
            table.map(RecordLayout::name).orElse(""),
            "Rows break a rule of their table (" + complaint.text() + ").",
            /* lossless= */ false));
  }

  private void addDamagedFullText(
      SchemaReader.VirtualTable table, IntegrityChecker.Complaint complaint) throws IOException {
    if (table.content().filter(analysis::isBroken).isPresent() || !reportedFullText.add(table)) {
      return;
    }
    boolean laterFormat =
        analysis.versions().writerIsNewer()
            && NEWER_FULL_TEXT_FORMAT.matcher(complaint.text()).find();
    if (laterFormat || versionDifferences.explainFullText(table)) {
      addVersionDifferenceNote("full-text index " + table.name());
      return;
    }
    String message =
        "Full-text index "
            + table.name()
            + " is damaged, or does not match its content ("
            + complaint.text()
            + ").";
    if (analysis.rebuildableFullTextTables().contains(table)) {
      fullText.add(table);
      complaints.add(
          Finding.damage(
              Finding.Kind.FTS_INDEX,
              table.name(),
              message,
              analysis.lostDocuments(table).isEmpty()));
    } else {
      complaints.add(
          new Finding(
              Finding.Severity.PROBLEM,
              Finding.Kind.FTS_INDEX,
              Optional.of(table.name()),
              message + " There is no content to build it from, so it is left as it is.",
              Finding.Remedy.NONE));
    }
  }

  private void addVersionDifferenceNote(String what) {
    SqliteVersions versions = analysis.versions();
    complaints.add(
        Finding.note(
            Finding.Kind.OTHER_SQLITE,
            "Could not fully check %s: %s wrote the database, and walguard's %s disagrees with it only where versions are known to compute differently. It is left as it is. PRAGMA integrity_check in the application's own SQLite has the last word."
                .formatted(what, versions.writerName(), versions.ownName())));
  }

  private void addDamagedRtree(String table) {
    rtrees.add(table);
    complaints.add(
        new Finding(
            Finding.Severity.PROBLEM,
            Finding.Kind.RTREE,
            Optional.of(table),
            "R-tree " + table + " is inconsistent.",
            Finding.Remedy.UNKNOWN));
  }

  private void addDamagedPages(IntegrityChecker.Complaint complaint, boolean explained) {
    Optional<SchemaReader.VirtualTable> virtual =
        analysis.virtualTables().stream()
            .filter(table -> table.name().equals(complaint.object()))
            .findFirst();
    // A full-text table's own check will say what is wrong with it.
    if (virtual.filter(SchemaReader.VirtualTable::rtree).isPresent()) {
      addDamagedRtree(complaint.object());
    } else if (!explained && virtual.filter(SchemaReader.VirtualTable::fullText).isEmpty()) {
      pagesWrong = true;
      boolean bookkeeping =
          Pattern.compile("(?i)freelist|never used|ptr ?map|rootpage|incremental_vacuum")
              .matcher(complaint.text())
              .find();
      complaints.add(
          new Finding(
              Finding.Severity.PROBLEM,
              bookkeeping ? Finding.Kind.FREELIST : Finding.Kind.STRUCTURE,
              Optional.of(complaint.object()).filter(name -> !name.isEmpty()),
              "SQLite reports: " + complaint.text() + ".",
              bookkeeping ? Finding.Remedy.LOSSLESS : Finding.Remedy.UNKNOWN));
    }
  }

  void collectFindingsAndSteps() {
    findings.addAll(analysis.damageReporter().findings());
    findings.addAll(complaints.stream().distinct().filter(this::addsToFindings).toList());
    findings.addAll(wrongChecksums);
    if (analysis.needsSalvage()) {
      rungs.add(Rung.SALVAGE);
      return;
    }
    addStep(Rung.MEND_HEADER, analysis.headerReconstructed());
    addStep(
        Rung.MEND_SCHEMA,
        !analysis.headerReconstructed()
            && !analysis.needsRebuild()
            && !analysis.rejectedSchemaRows().isEmpty());
    if (rungs.isEmpty() && !pagesAreDamaged()) {
      // Indexes are repaired before full-text tables, whose rebuild may read through an index.
      addStep(Rung.REINDEX, !staleIndexes.isEmpty());
      addStep(Rung.ENFORCE_RULES, !suspectTables.isEmpty());
      addStep(Rung.REBUILD_RTREE, !rtrees.isEmpty());
      addStep(Rung.REBUILD_FULL_TEXT, !fullText.isEmpty());
    }
    addStep(Rung.REBUILD_FILE, !rungs.isEmpty() || pagesAreDamaged());
    // This step is needed only on its own, because every other step also writes the checksums.
    addStep(Rung.REWRITE_CHECKSUMS, rungs.isEmpty() && !wrongChecksums.isEmpty());
  }

  /**
   * Whether a complaint from SQLite adds anything to the findings about the same object. A
   * constraint violation does if those findings are all lossless, because repairing it loses rows.
   */
  private boolean addsToFindings(Finding complaint) {
    return complaint.object().isEmpty()
        || findings.stream()
            .filter(finding -> finding.object().equals(complaint.object()))
            .allMatch(
                finding ->
                    complaint.kind() == Finding.Kind.CONSTRAINT
                        && finding.remedy() == Finding.Remedy.LOSSLESS);
  }

  private void addStep(Rung rung, boolean wanted) {
    if (wanted) {
      rungs.add(rung);
    }
  }

  private Optional<RecordLayout> layoutOf(String name) {
    return analysis.shapes().stream().filter(layout -> layout.name().equals(name)).findFirst();
  }

  static Finding unchecked(String what) {
    return Finding.note(Finding.Kind.UNCHECKED, "Could not check " + what + ".");
  }
}
