package dev.walguard.domain.changes;

import dev.walguard.model.Finding;
import dev.walguard.model.RevertOptions;
import dev.walguard.model.RevertReport;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Takes the differences between two states back inside one open transaction. It does not commit.
 */
final class RevertRun {
  /**
   * What kind of revert it is.
   *
   * @param source what the side tables call the origin of the conflicting rows
   * @param damage whether it takes back a damage entry of the history
   */
  record Settings(RevertOptions options, String source, boolean damage) {
    /**
     * A copy may be much older than the schema, so its comparison says nothing about what to drop.
     */
    boolean revertsSchema() {
      return options.changes().file().isEmpty();
    }
  }

  private final SchemaReader schemaReader;
  private final RowComparer.Reversal reversal;
  private final ComparedStates states;
  private final ComparedSchemas schemas;
  private final Settings settings;
  private final List<Finding> findings;
  private final List<RevertReport.Table> tables = new ArrayList<>();
  private final List<RevertReport.Conflict> conflicts = new ArrayList<>();
  private final Set<String> created = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private boolean schemaChanged;

  RevertRun(
      SchemaReader schemaReader,
      RowComparer.Reversal reversal,
      ComparedStates states,
      Settings settings,
      List<Finding> findings) {
    this.schemaReader = schemaReader;
    this.reversal = reversal;
    this.states = states;
    this.schemas = states.schemas();
    this.settings = settings;
    this.findings = new ArrayList<>(findings);
    this.findings.addAll(states.findings());
  }

  RevertReport run(Path database) throws IOException {
    if (states.sameRowids() && reversal.schemaCookie() != schemas.after().cookie()) {
      throw new IOException("its schema has changed just now; try again");
    }
    createDroppedTables();
    List<String> listed = new ArrayList<>();
    List<SchemaRow> current = reversal.schema();
    for (String table : states.tables()) {
      if (judge(table, current)) {
        listed.add(table);
      }
    }
    reversal.apply(RevertPolicy.SQLITE_REASONS);
    for (String table : listed) {
      report(table);
    }
    boolean refused = !conflicts.isEmpty() && !settings.options.setAside();
    if (!refused) {
      dropCreatedObjects();
      createDroppedObjects();
      rebuildFullTextIndexes();
    }
    return new RevertReport(
        database,
        refused ? RevertReport.Outcome.NEEDS_CONSENT : outcome(),
        settings.options.job().dryRun(),
        tables,
        conflicts,
        Optional.empty(),
        findings);
  }

  /** Whether there is anything to commit. */
  boolean hasChanged() {
    return schemaChanged || !tables.isEmpty();
  }

  private RevertReport.Outcome outcome() {
    if (!conflicts.isEmpty() || findings.stream().anyMatch(Finding::isProblem)) {
      return RevertReport.Outcome.REVERTED_IN_PART;
    }
    return hasChanged() ? RevertReport.Outcome.REVERTED : RevertReport.Outcome.NOTHING_TO_REVERT;
  }

  /**
   * Lists a table's changes and gives them their verdicts. Returns false if they cannot be listed.
   */
  private boolean judge(String table, List<SchemaRow> current) throws IOException {
    if (ComparedSchemas.find(schemas.before().rows(), "table", table).isEmpty()
        && (!settings.revertsSchema() || ComparedSchemas.find(current, "table", table).isEmpty())) {
      return false;
    }
    if (ComparedSchemas.find(current, "table", table).isEmpty()) {
      return cannot(
          "The changes to table %s cannot be taken back, because it has been dropped or renamed since."
              .formatted(table));
    }
    if (schemas.renamedFrom(table).filter(old -> !created.contains(old.name())).isPresent()) {
      throw renamed(table);
    }
    if (settings.damage) {
      // A damaged value is not in the table's indexes, so SQLite could not update its row.
      reversal.reindex(table);
    }
    RowComparer.Listing listing =
        reversal
            .list(
                table,
                new Merger.Sides(
                    !settings.options.missingOnly(), /* withCurrent= */ true, states.sameRowids()))
            .orElse(null);
    if (listing == null) {
      findings.add(ComparedStates.anotherKey(table));
      return false;
    }
    if (!listing.droppedColumns().isEmpty()) {
      cannot(
          "Table %s no longer has these columns, so their values cannot be brought back: %s."
              .formatted(table, String.join(", ", listing.droppedColumns())));
    }
    for (RowComparer.Group group : listing.groups()) {
      RevertPolicy.Verdict verdict = RevertPolicy.judge(listing, group, settings.damage);
      if (verdict instanceof RevertPolicy.Conflict conflict) {
        reversal.reject(table, group, conflict.reason());
      } else if (verdict instanceof RevertPolicy.Skip) {
        reversal.skip(table, group);
      }
    }
    return true;
  }

  private void report(String table) throws IOException {
    RevertReport.Table result = reversal.result(table);
    conflicts.addAll(reversal.conflicts(table, TableAccount.MOST_KEYS));
    if (result.inserted() + result.updated() + result.deleted() + result.conflicts() > 0) {
      Optional<String> side =
          result.conflicts() > 0 && settings.options.setAside()
              ? Optional.of(reversal.setAside(table, settings.source))
              : Optional.empty();
      tables.add(
          new RevertReport.Table(
              table,
              result.inserted(),
              result.updated(),
              result.deleted(),
              result.conflicts(),
              side));
    }
  }

  private void createDroppedTables() throws IOException {
    for (SchemaRow table : schemas.onlyIn(schemas.before(), schemas.after())) {
      if (table.type().equals("table") && create(table)) {
        created.add(table.name());
      }
    }
    if (settings.revertsSchema()) {
      schemas
          .redefinedTables()
          .forEach(
              table ->
                  cannot(
                      "The definition of table %s was changed too, and that is not taken back."
                          .formatted(table)));
      if (schemas.coversAllTables()
          && schemas.before().userVersion() != schemas.after().userVersion()) {
        cannot(
            "PRAGMA user_version was changed from %d to %d too, and that is not taken back."
                .formatted(schemas.before().userVersion(), schemas.after().userVersion()));
      }
    }
  }

  private void createDroppedObjects() throws IOException {
    for (SchemaRow object : schemas.onlyIn(schemas.before(), schemas.after())) {
      if (!object.type().equals("table")
          && (settings.revertsSchema() || created.contains(object.table()))) {
        create(object);
      } else if (!object.type().equals("table")
          && ComparedSchemas.find(reversal.schema(), object.type(), object.name()).isEmpty()) {
        findings.add(
            Finding.note(
                Finding.Kind.SCHEMA,
                "The copy also has the %s %s, which is not created."
                    .formatted(object.type(), object.name())));
      }
    }
  }

  /** Returns whether it has created the object. */
  private boolean create(SchemaRow object) throws IOException {
    Optional<SchemaRow> present =
        ComparedSchemas.find(reversal.schema(), object.type(), object.name());
    if (present.isPresent()) {
      return !object.type().equals("table")
          && !present.get().sql().equals(object.sql())
          && cannot(
              "The %s %s is not created again, because another has its name."
                  .formatted(object.type(), object.name()));
    }
    return reversal.create(object)
        ? note("The %s %s is created again.".formatted(object.type(), object.name()))
        : cannot(
            "The %s %s cannot be created again, because it does not fit the database as it is now."
                .formatted(object.type(), object.name()));
  }

  /** A table stays, with its indexes and triggers, if later work uses it. */
  private void dropCreatedObjects() throws IOException {
    List<SchemaRow> added =
        settings.revertsSchema() ? schemas.onlyIn(schemas.after(), schemas.before()) : List.of();
    Set<String> kept = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (SchemaRow object : added) {
      if (kept.contains(object.table())
          || ComparedSchemas.find(reversal.schema(), object.type(), object.name())
              .filter(now -> now.sql().equals(object.sql()))
              .isEmpty()) {
        continue;
      }
      if (object.type().equals("table") && isInUse(object.name(), added)) {
        if (schemas.renamedFrom(object.name()).isPresent()) {
          throw renamed(object.name());
        }
        kept.add(object.name());
        findings.add(
            Finding.note(
                Finding.Kind.SCHEMA,
                "Table " + object.name() + " stays, because later work uses it."));
      } else {
        reversal.drop(object);
        note("The %s %s is dropped again.".formatted(object.type(), object.name()));
      }
    }
  }

  /** Whether the table has rows, or an object that stays seems to name it. */
  private boolean isInUse(String table, List<SchemaRow> dropped) throws IOException {
    Pattern name = Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(table) + "(?!\\w)");
    return (!indexesAnotherTable(table) && !reversal.isEmpty(table))
        || reversal.schema().stream()
            .filter(
                row ->
                    !row.table().equalsIgnoreCase(table)
                        && ComparedSchemas.find(dropped, row.type(), row.name()).isEmpty())
            .anyMatch(row -> name.matcher(row.sql().orElse("")).find());
  }

  private IOException renamed(String table) {
    return new IOException(
        "table %s seems to be %s under a new name, and cannot be taken back as a whole; rename it with ALTER TABLE instead"
            .formatted(table, schemas.renamedFrom(table).orElseThrow().name()));
  }

  private boolean indexesAnotherTable(String name) {
    return schemas
        .virtualTable(name)
        .filter(SchemaReader.VirtualTable::fullText)
        .flatMap(SchemaReader.VirtualTable::content)
        .filter(content -> !content.equals(name + "_content"))
        .isPresent();
  }

  /**
   * An index over a view is rebuilt if any table has changed, because the view may read any of
   * them.
   */
  private void rebuildFullTextIndexes() throws IOException {
    List<SchemaRow> current = reversal.schema();
    for (SchemaReader.VirtualTable index : schemaReader.virtualTables(current)) {
      String content = index.content().orElse("");
      boolean overView = ComparedSchemas.find(current, "view", content).isPresent();
      boolean outdated =
          created.contains(index.name())
              || tables.stream()
                  .anyMatch(table -> overView || table.table().equalsIgnoreCase(content));
      if (index.fullText()
          && outdated
          && (overView || ComparedSchemas.find(current, "table", content).isPresent())) {
        reversal.rebuild(index);
      }
    }
  }

  private boolean note(String schemaChange) {
    schemaChanged = true;
    findings.add(Finding.note(Finding.Kind.SCHEMA, schemaChange));
    return true;
  }

  private boolean cannot(String message) {
    findings.add(Finding.problem(Finding.Kind.SCHEMA, message));
    return false;
  }
}
