package dev.walguard.domain.salvage;

import dev.walguard.domain.MessageText;
import dev.walguard.model.Finding;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.SchemaRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reports the damage that a {@link FileAnalysis} found in a file, and the rows that a rebuild would
 * lose.
 */
public final class DamageReporter {
  private final HeaderInference.Known header;
  private final Schema schema;
  private final PageScan pageScan;
  private final Map<BtreeScan, MissingRows> missingRows;

  /**
   * The tables whose rows can be computed again, and so are never reported as lost: full-text
   * indexes and SQLite's statistics.
   */
  private final Set<String> derivedTables;

  DamageReporter(
      HeaderInference.Known header,
      Schema schema,
      PageScan pageScan,
      Map<BtreeScan, MissingRows> missingRows,
      Set<String> derivedTables) {
    this.header = header;
    this.schema = schema;
    this.pageScan = pageScan;
    this.missingRows = missingRows;
    this.derivedTables = derivedTables;
  }

  public List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    if (header.reconstructed()) {
      findings.add(
          Finding.damage(
              Finding.Kind.HEADER,
              "",
              "The header is damaged."
                  + (header.unknownFields().isEmpty()
                      ? ""
                      : " Not known any more: " + String.join(", ", header.unknownFields()) + "."),
              headerDoubts().isEmpty()));
    }
    findings.addAll(schemaFindings());
    if (pageScan.freelist.truncated()) {
      findings.add(
          Finding.damage(
              Finding.Kind.TRUNCATED,
              "",
              "The file is cut short: it has %d of its %d pages. If it is a copy or a download, copy the original again."
                  .formatted(pageScan.pages.count(), header.header().pageCount()),
              missingRows.isEmpty()));
    } else if (!pageScan.freelist.sound() && !header.reconstructed()) {
      findings.add(
          Finding.damage(
              Finding.Kind.FREELIST, "", "The list of free pages is wrong.", /* lossless= */ true));
    }
    Map<String, TableAccount> accounts = new HashMap<>();
    tableAccounts(Map.of(), Map.of()).forEach(account -> accounts.put(account.table(), account));
    for (BtreeScan tree : pageScan.trees) {
      TableAccount account = accounts.get(tree.shape.name());
      if (tree.broken() || tree.untidy || account != null) {
        String name = tree.shape.name();
        String message =
            (tree.isIndex() ? "Index " : "Table ")
                + name
                + ": "
                + describeDamage(tree)
                + "."
                + (account == null || account.whole()
                    ? ""
                    : " " + MessageText.account(account) + ".");
        findings.add(
            Finding.damage(
                tree.isIndex() ? Finding.Kind.INDEX : Finding.Kind.TABLE,
                name,
                message,
                account == null || account.whole()));
      }
    }
    findings.addAll(ownershipFindings());
    pageScan.zeroedTexts.forEach(
        (table, warning) ->
            findings.add(
                Finding.damage(Finding.Kind.TABLE, table, warning, /* lossless= */ false)));
    return findings;
  }

  /**
   * Reports rows on which a table and its indexes disagree, pages whose owner was guessed, and rows
   * of no known table.
   */
  private List<Finding> ownershipFindings() {
    List<Finding> findings = new ArrayList<>();
    for (BtreeScan table :
        pageScan.tables().stream().filter(tree -> !tree.disputedRows.isEmpty()).toList()) {
      findings.add(
          isContradictedBySeveralIndexes(table)
              ? Finding.damage(
                  Finding.Kind.TABLE,
                  table.shape.name(),
                  describeDispute(table),
                  /* lossless= */ false)
              : Finding.note(Finding.Kind.TABLE, describeDispute(table)));
    }
    pageScan
        .contested
        .guesses()
        .forEach(
            (name, guess) ->
                findings.add(
                    Finding.damage(Finding.Kind.TABLE, name, guess, /* lossless= */ false)));
    pageScan.unownedRows.forEach(
        (shape, cells) ->
            findings.add(
                Finding.damage(
                    Finding.Kind.ORPHANS,
                    "",
                    "Found %s with %s, but not the table that they belong to. A repair keeps them in a separate table."
                        .formatted(
                            MessageText.count(countRows(cells), "row"),
                            MessageText.count(shape.columns(), "column")),
                    /* lossless= */ false)));
    return findings;
  }

  /**
   * Counts the rows that are kept, set aside and lost, for each damaged table and each side table
   * of unowned rows.
   *
   * @param sideTables the names of the side tables, by the table or shape that each is for
   * @param constraintViolations the rows that were set aside because they break a constraint, by
   *     table
   */
  public List<TableAccount> tableAccounts(
      Map<String, String> sideTables, Map<String, Set<Long>> constraintViolations) {

    List<TableAccount> accounts = new ArrayList<>();
    missingRows.forEach(
        (tree, missing) -> {
          String name = tree.shape.name();
          if (!derivedTables.contains(name)) {
            accounts.add(
                missing.account(
                    Optional.ofNullable(sideTables.get(name)),
                    constraintViolations.getOrDefault(name, Set.of()).size(),
                    pageScan.everyPageIsExplained));
          }
        });
    pageScan.unownedRows.forEach(
        (shape, cells) -> {
          String name = sideTables.getOrDefault(shape.tableName(), shape.tableName());
          accounts.add(
              TableAccount.untouched(name, 0)
                  .rowsSetAside(countRows(cells))
                  .sideTable(name)
                  .build());
        });
    return accounts;
  }

  public List<String> lostObjects() {
    return schema.dropped.stream()
        .filter(dropped -> dropped.reason().isPresent())
        .map(dropped -> dropped.entry().describe())
        .toList();
  }

  public List<String> unknownHeaderFields() {
    return header.unknownFields();
  }

  /**
   * Warns if user_version and application_id are unknown, or come from a schema map with a
   * different schema. An application that reads a wrong user_version may run its migrations again.
   */
  public List<String> headerDoubts() {
    if (header
        .versionSource()
        .filter(
            map ->
                !map.rows().stream()
                    .map(row -> SchemaEntry.of(row, pageScan.encoding).definition())
                    .collect(Collectors.toSet())
                    .equals(schema.objects()))
        .isPresent()) {
      return List.of(
          "user_version and application_id are from a time when the schema was different.");
    }
    return header.unknownFields().contains("user_version")
        ? List.of(
            "user_version and application_id are not known, and are set to 0. An application that keeps its database version there may run its upgrades again, so make a backup before you start it.")
        : List.of();
  }

  public List<String> schemaDoubts() {
    List<String> doubts = new ArrayList<>();
    if (schema.stored.broken && !schema.complete()) {
      doubts.add(
          "Part of the schema is destroyed, so tables or indexes may be missing. To supply their definitions, add --schema-from with a backup, or with a new database made by the same version of the application.");
    }
    schema.added.forEach(
        (source, names) ->
            doubts.add(
                "%s came from %s, which may be out of date."
                    .formatted(MessageText.count(names.size(), "schema object"), source)));
    return doubts;
  }

  /**
   * Warns of rows that several indexes contradict, of pages whose owner was guessed, and of texts
   * that seem zeroed. A table is trusted against a single index. If several indexes contradict it,
   * the table's page may be the outdated one.
   */
  public List<String> disputes() {
    List<String> doubts = new ArrayList<>();
    pageScan.tables().stream()
        .filter(DamageReporter::isContradictedBySeveralIndexes)
        .forEach(table -> doubts.add(describeDispute(table)));
    doubts.addAll(pageScan.contested.guesses().values());
    doubts.addAll(pageScan.zeroedTexts.values());
    return doubts;
  }

  private static boolean isContradictedBySeveralIndexes(BtreeScan table) {
    return table.disputedRows.values().stream().anyMatch(indexes -> indexes > 1);
  }

  private String describeDispute(BtreeScan table) {
    String keys =
        table.disputedRows.keySet().stream()
            .sorted(table.order)
            .limit(10)
            .map(key -> key.describe(pageScan.encoding))
            .collect(Collectors.joining(", "));
    return "%s other values than table %s for %s (%s%s). Repair keeps the table's; check them."
        .formatted(
            isContradictedBySeveralIndexes(table) ? "Several indexes have" : "An index has",
            table.shape.name(),
            MessageText.count(table.disputedRows.size(), "row"),
            keys,
            table.disputedRows.size() > 10 ? " and more" : "");
  }

  /**
   * Returns the names of the derived tables that lost rows. The caller looks among them for the
   * shadow tables of full-text indexes.
   */
  public List<String> damagedFullTextShadows() {
    return missingRows.keySet().stream()
        .map(tree -> tree.shape.name())
        .filter(derivedTables::contains)
        .toList();
  }

  private List<Finding> schemaFindings() {
    List<Finding> findings = new ArrayList<>();
    if (schema.stored.broken || schema.stored.untidy || !schema.added.isEmpty()) {
      findings.add(
          Finding.damage(
              Finding.Kind.SCHEMA, "", "The schema is damaged.", schemaDoubts().isEmpty()));
    }
    for (Schema.Dropped dropped : schema.dropped) {
      SchemaRow row = dropped.entry().row();
      String object = row.type() + " " + row.name();
      findings.add(
          dropped.reason().isEmpty()
              ? Finding.damage(
                  Finding.Kind.DUPLICATE_SCHEMA_ROW,
                  row.name(),
                  "The schema lists " + object + " twice.",
                  /* lossless= */ true)
              : Finding.damage(
                  row.type().equals("index") ? Finding.Kind.INDEX_DEFINITION : Finding.Kind.SCHEMA,
                  row.name(),
                  "SQLite cannot load "
                      + object
                      + " ("
                      + dropped.reason().get()
                      + "), so it cannot be kept"
                      + (dropped.isSyntaxError() && row.type().equals("table")
                          ? " unless --schema-from supplies its SQL."
                          : "."),
                  /* lossless= */ false));
    }
    return findings;
  }

  private static String describeDamage(BtreeScan tree) {
    if (tree.gaps.isEmpty()) {
      if (tree.broken()) {
        return "some of its pages have lost their parent";
      }
      return tree.untidy
          ? "a page's record of its free space is wrong"
          : "an index has rows that it lacks; either they were deleted and the index missed that, or it has lost them";
    }
    KeyGap first = tree.gaps.get(0);
    return (first.page() == 0 && first.kind() == KeyGap.Kind.ROOTLESS
            ? "its root page"
            : "page " + Integer.toUnsignedString(first.page()))
        + " "
        + first.kind().description
        + (tree.gaps.size() > 1
            ? ", and it is damaged in " + MessageText.count(tree.gaps.size() - 1L, "more place")
            : "");
  }

  private static long countRows(List<SetAsideCells> cells) {
    return cells.stream().mapToLong(aside -> aside.to() - aside.from()).sum();
  }
}
