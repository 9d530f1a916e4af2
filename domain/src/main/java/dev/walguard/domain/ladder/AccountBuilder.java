package dev.walguard.domain.ladder;

import dev.walguard.domain.check.DamageAssessment;
import dev.walguard.domain.salvage.DamageReporter;
import dev.walguard.model.Account;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableAccount;
import dev.walguard.model.ImmutableTableAccount;
import dev.walguard.model.Progress;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adds up the rows kept and lost, and the doubts, over all the steps of a repair, to build the
 * {@link Account} in its report.
 */
final class AccountBuilder {
  private final SqlRepairs sqlRepairs;
  private final Map<String, TableAccount> tables = new LinkedHashMap<>();
  private final Set<String> lostObjects = new LinkedHashSet<>();
  private final Set<String> unknownFields = new LinkedHashSet<>();
  private final Set<String> doubts = new LinkedHashSet<>();
  private final Set<String> damagedShadows = new HashSet<>();

  AccountBuilder(SqlRepairs sqlRepairs) {
    this.sqlRepairs = sqlRepairs;
  }

  void addHeaderRepair(DamageReporter damageReporter) {
    unknownFields.addAll(damageReporter.unknownHeaderFields());
    doubts.addAll(damageReporter.headerDoubts());
  }

  void addSchemaRepair(DamageReporter damageReporter) {
    lostObjects.addAll(damageReporter.lostObjects());
    doubts.addAll(damageReporter.schemaDoubts());
  }

  void addSalvage(DamageReporter damageReporter, List<TableAccount> accounts) {
    accounts.forEach(account -> tables.merge(account.table(), account, AccountBuilder::sum));
    doubts.addAll(damageReporter.disputes());
    damagedShadows.addAll(damageReporter.damagedFullTextShadows());
  }

  void addDoubt(String sentence) {
    doubts.add(sentence);
  }

  void addReindex(DamageReporter damageReporter, Set<RecordLayout> ofTables) {
    doubts.addAll(damageReporter.disputes());
    ofTables.stream()
        .map(shape -> tables.get(shape.name()))
        .filter(table -> table != null && table.rowsRebuilt() > 0)
        .forEach(
            table ->
                addDoubt(
                    "Rows of "
                        + table.table()
                        + " were rebuilt from an index that proved to be out of step, so they may be outdated."));
  }

  /**
   * Records the rebuild of an R-tree. Losses in its {@code _parent} and {@code _rowid} tables no
   * longer count, because both are derived from the leaves. The exception is {@code _rowid} if it
   * stores auxiliary columns.
   */
  void addRtreeRebuild(String table, SqlRepairs.Entries entries) {
    tables.remove(table + "_parent");
    if (!entries.auxiliary()) {
      tables.remove(table + "_rowid");
    } else {
      addDoubt(
          "Entries of R-tree " + table + " whose auxiliary columns were lost have NULL in them.");
    }
    addLostEntries(table, entries);
  }

  void addLostEntries(String table, SqlRepairs.Entries entries) {
    List<String> keys =
        entries.lost().stream().limit(TableAccount.MOST_KEYS).map(String::valueOf).toList();
    tables.put(
        table,
        TableAccount.untouched(table, entries.kept())
            .rowsLost(entries.lost().size())
            .lostKeys(keys)
            .build());
  }

  Account build(Progress progress, DamageAssessment last) throws IOException {
    last.problems().forEach(problem -> doubts.add("Still damaged: " + problem.message()));
    for (SchemaReader.VirtualTable table : last.analysis.virtualTables()) {
      boolean unchecked =
          last.findings.stream()
              .anyMatch(
                  note ->
                      note.kind() == Finding.Kind.UNCHECKED
                          && note.message().contains("table " + table.name() + ":"));
      if (unchecked && table.indexTables().stream().anyMatch(damagedShadows::contains)) {
        doubts.add(
            "Full-text index "
                + table.name()
                + " lost pages and cannot be rebuilt here. Have its application run the 'rebuild' command.");
      }
    }
    ImmutableAccount.Builder account =
        ImmutableAccount.builder()
            .rowsBack(last.analysis.rows())
            .tables(tables.values())
            .lostObjects(lostObjects)
            .unknownHeaderFields(unknownFields);
    Set<String> incompleteTables =
        tables.values().stream()
            .filter(table -> !table.whole())
            .map(TableAccount::table)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    try {
      for (SqlRepairs.Dangling dangling :
          incompleteTables.isEmpty()
              ? List.<SqlRepairs.Dangling>of()
              : sqlRepairs.danglingKeys(last.file, incompleteTables, progress)) {
        account.addDanglingKeys(
            new Account.DanglingKeys(dangling.table(), dangling.parent(), dangling.rows()));
      }
    } catch (EngineFailure e) {
      doubts.add("Could not check foreign keys: " + e.getMessage() + ".");
    }
    return account.doubts(doubts).build();
  }

  private static TableAccount sum(TableAccount earlier, TableAccount later) {
    return ImmutableTableAccount.builder()
        .from(earlier)
        .rowsBack(later.rowsBack())
        .rowsRebuilt(earlier.rowsRebuilt() + later.rowsRebuilt())
        .rowsSetAside(earlier.rowsSetAside() + later.rowsSetAside())
        .rowsLost(earlier.rowsLost() + later.rowsLost())
        .addAllLostKeys(later.lostKeys())
        .addAllLostRanges(later.lostRanges())
        .sideTable(
            Stream.concat(earlier.sideTable().stream(), later.sideTable().stream())
                .reduce((first, second) -> first + ", " + second))
        .build();
  }
}
