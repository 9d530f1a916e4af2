package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.IntegrityChecker;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Runs SQLite's integrity check on one database, and groups the complaints by topic. If an error
 * stops the check, it continues table by table.
 */
final class IntegrityCheck {
  private static final int MAX_COMPLAINTS = 100_000;
  private static final Pattern MISSING_ROW =
      Pattern.compile("row (\\d+) missing from index (.*)", Pattern.DOTALL);
  private static final Map<IntegrityChecker.Topic, Pattern> TOPICS =
      new EnumMap<>(IntegrityChecker.Topic.class);

  static {
    TOPICS.put(
        IntegrityChecker.Topic.INDEX,
        Pattern.compile(
            "^(?:row \\d+ (?:missing|values differ) from|wrong # of entries in|non-unique entry in|rowid not at end-of-record for row \\d+ of) index (.*)",
            Pattern.DOTALL));
    TOPICS.put(
        IntegrityChecker.Topic.ROUNDING,
        Pattern.compile("^index (.*) stores an imprecise floating-point value", Pattern.DOTALL));
    TOPICS.put(
        IntegrityChecker.Topic.RULE,
        Pattern.compile(
            "^(?:CHECK constraint failed|(?:NULL|NUMERIC|TEXT|non-\\w+) value) in (.*)",
            Pattern.DOTALL));
    TOPICS.put(
        IntegrityChecker.Topic.FULL_TEXT,
        Pattern.compile(
            "(?:inverted index for FTS\\d table [^.]*\\.|^fts5:|^invalid fts5|^vtable constructor failed: )(.*)",
            Pattern.DOTALL));
    TOPICS.put(
        IntegrityChecker.Topic.RTREE,
        Pattern.compile(
            "^(?:In RTree [^.]*\\.|undersize RTree blobs in \")(.*?)(?::\n|_node\")",
            Pattern.DOTALL));
  }

  /** What a complaint is about. Only the first complaint about each subject is kept. */
  private record Subject(IntegrityChecker.Topic topic, String object) {
    static Subject of(IntegrityChecker.Complaint complaint) {
      return new Subject(complaint.topic(), complaint.object());
    }
  }

  private final Sql sql;
  private final String schema;
  private final Map<Subject, IntegrityChecker.Complaint> complaints = new LinkedHashMap<>();
  private final List<String> unchecked = new ArrayList<>();
  private boolean hasVirtualTables;

  IntegrityCheck(Sql sql, String schema) {
    this.sql = sql;
    this.schema = Sql.name(schema);
  }

  IntegrityChecker.Inspection checkAll() {
    Optional<List<String>> tables = tables();
    if (tables.isPresent()) {
      try {
        runCheck("(" + MAX_COMPLAINTS + ")");
      } catch (SQLException stopped) {
        checkEachTable(tables.get(), stopped);
      }
    }
    return result();
  }

  /** Checks these tables and their indexes, but not whether every page of the file has a use. */
  IntegrityChecker.Inspection checkOnly(Collection<String> tables, boolean fileHasVirtualTables) {
    hasVirtualTables = fileHasVirtualTables;
    for (String table : tables) {
      try {
        runCheck("(" + Sql.name(table) + ")");
      } catch (SQLException e) {
        recordFailure(e, table);
      }
    }
    return result();
  }

  IntegrityChecker.Inspection probe() {
    for (String table : tables().orElse(List.of())) {
      try {
        String from = " FROM " + schema + "." + Sql.name(table);
        if (sql.number("SELECT rootpage FROM " + schema + ".sqlite_master WHERE name = ?", table)
            > 0) {
          sql.number("SELECT 1" + from + " NOT INDEXED LIMIT 1");
          sql.number("SELECT max(_rowid_)" + from);
        }
      } catch (SQLException e) {
        if (Failures.isDamage(e)) {
          recordFailure(e, table);
        }
      }
    }
    return result();
  }

  /** The number in SQLite's report counts the table's rows; it is not a rowid. */
  Set<Long> rowsMissingFromUniqueIndexes(String table) throws SQLException {
    List<String> unique =
        sql.list(
            "SELECT name FROM pragma_index_list(?) WHERE \"unique\"",
            row -> row.getString(1),
            table);
    Set<Long> positions = new HashSet<>();
    sql.collect(
        "PRAGMA " + schema + ".integrity_check(" + Sql.name(table) + ")",
        row -> MISSING_ROW.matcher(row.getString(1)),
        report -> {
          if (report.matches() && unique.contains(report.group(2))) {
            positions.add(Long.parseLong(report.group(1)));
          }
        });
    return positions;
  }

  private void checkEachTable(List<String> tables, SQLException stopped) {
    checkOnly(tables, hasVirtualTables);
    if (complaints.isEmpty() && unchecked.isEmpty()) {
      recordFailure(stopped, "");
    }
  }

  private Optional<List<String>> tables() {
    try {
      String from = " FROM " + schema + ".sqlite_master WHERE type = 'table'";
      hasVirtualTables =
          sql.number("SELECT count(*)" + from + " AND coalesce(rootpage, 0) = 0") > 0;
      return Optional.of(sql.list("SELECT name" + from, row -> String.valueOf(row.getString(1))));
    } catch (SQLException e) {
      recordFailure(e, "");
      return Optional.empty();
    }
  }

  private void runCheck(String argument) throws SQLException {
    sql.collect(
        "PRAGMA " + schema + ".integrity_check" + argument,
        row -> row.getString(1),
        report -> {
          if (!report.equals("ok")) {
            IntegrityChecker.Complaint complaint =
                classify(report).orElseGet(() -> pageComplaint("", report));
            complaints.putIfAbsent(Subject.of(complaint), complaint);
          }
        });
  }

  private void recordFailure(SQLException error, String table) {
    String text = Failures.text(error);
    Optional<IntegrityChecker.Complaint> complaint =
        Failures.isDamage(error)
            ? classify(text).or(() -> Optional.of(pageComplaint(table, text)))
            : Optional.empty();
    if (complaint.isPresent()) {
      complaints.putIfAbsent(Subject.of(complaint.get()), complaint.get());
    } else {
      unchecked.add((table.isEmpty() ? "the file" : "table " + table) + ": " + text);
    }
  }

  private static Optional<IntegrityChecker.Complaint> classify(String report) {
    for (Map.Entry<IntegrityChecker.Topic, Pattern> topic : TOPICS.entrySet()) {
      Matcher match = topic.getValue().matcher(report);
      if (match.find()) {
        return Optional.of(
            new IntegrityChecker.Complaint(
                topic.getKey(),
                match.group(1),
                report.lines().limit(2).collect(Collectors.joining(" "))));
      }
    }
    return Optional.empty();
  }

  private static IntegrityChecker.Complaint pageComplaint(String table, String report) {
    return new IntegrityChecker.Complaint(
        IntegrityChecker.Topic.PAGES,
        table,
        report
            .lines()
            .filter(line -> !line.startsWith("*** in database"))
            .findFirst()
            .orElse(report));
  }

  private IntegrityChecker.Inspection result() {
    return new IntegrityChecker.Inspection(
        List.copyOf(complaints.values()), List.copyOf(unchecked), hasVirtualTables);
  }
}
